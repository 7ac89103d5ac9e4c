#include "formats/arrow/adapter.h"

#include <arrow/array/array_base.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/typed/column_choice.h"
#include "support/columnar/file.h"
#include "support/columnar/status.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kIpcFileMagic = "ARROW1\0\0"sv;
constexpr std::string_view kIpcMessageMark = "\xFF\xFF\xFF\xFF";
constexpr std::string_view kIpcEndOfStream = "\xFF\xFF\xFF\xFF\0\0\0\0"sv;

// The record batches of a file in either layout. Not thread-safe.
class IpcBatches {
 public:
  // `file` is not compressed as a whole. With no `columns`, all are decoded.
  explicit IpcBatches(const OpenFile& file, std::vector<int> columns = {})
      : path_(file.path), size_(file.file->size()), bytes_(columnar::ToArrow(file.file)) {
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.included_fields = std::move(columns);
    options.use_threads = false;
    if (StartsWith(file, kIpcFileMagic)) {
      indexed_ = Unwrap(arrow::ipc::RecordBatchFileReader::Open(bytes_, options));
      return;
    }
    if (!StartsWith(file, kIpcMessageMark)) Fail("it is not an Arrow IPC file or stream");
    // Arrow takes a stream that is cut off between two batches for a whole one.
    if (LastBytes(*file.file, kIpcEndOfStream.size()) != kIpcEndOfStream) {
      Fail("its stream has no end marker");
    }
    stream_ = Unwrap(arrow::ipc::RecordBatchStreamReader::Open(bytes_, options));
  }

  std::shared_ptr<arrow::Schema> schema() const {
    return indexed_ ? indexed_->schema() : stream_->schema();
  }

  // Null at the end.
  std::shared_ptr<arrow::RecordBatch> Next() {
    auto rows = indexed_ ? NextOfFile() : NextOfStream();
    // Arrow uses the stored offsets unchecked. What it says of a bad array may quote a value.
    if (rows && !rows->ValidateFull().ok()) Fail("a record batch is invalid");
    return rows;
  }

  double progress() const {
    return indexed_ ? static_cast<double>(next_) / std::max(indexed_->num_record_batches(), 1)
                    : static_cast<double>(Unwrap(bytes_->Tell())) / size_;
  }

 private:
  std::shared_ptr<arrow::RecordBatch> NextOfFile() {
    if (next_ == indexed_->num_record_batches()) return nullptr;
    return Unwrap(indexed_->ReadRecordBatch(next_++));
  }

  std::shared_ptr<arrow::RecordBatch> NextOfStream() {
    auto rows = Unwrap(stream_->Next());
    if (!rows && Unwrap(bytes_->Tell()) != size_) Fail("other bytes follow the end of its stream");
    return rows;
  }

  template <typename T>
  T Unwrap(arrow::Result<T> result) const {
    if (result.ok()) return std::move(result).ValueUnsafe();
    const arrow::Status& status = result.status();
    columnar::Throw(status, status.IsNotImplemented() ? codes::kUnsupported : codes::kCorrupt,
                    fmt::format("cannot read {}", path_));
  }

  [[noreturn]] void Fail(std::string_view problem) const {
    throw Error(codes::kCorrupt, fmt::format("cannot read {}: {}", path_, problem),
                "check that the file was written and copied in full");
  }

  std::string path_;
  int64_t size_;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes_;
  std::shared_ptr<arrow::ipc::RecordBatchFileReader> indexed_;
  int next_ = 0;
  std::shared_ptr<arrow::RecordBatchReader> stream_;
};

// Only a record batch says how many rows it has, so the batches are read one after another.
class IpcCursor final : public Cursor {
 public:
  IpcCursor(const OpenFile& file, const Selection& selection)
      : choice_(*IpcBatches(file).schema(), file.path, selection.columns),
        types_only_(selection.types_only),
        batches_(file, choice_.indexes()) {}

  bool Next(Batch& batch) override {
    const auto rows = NextSlice(batch);
    if (!rows) return false;
    arrow::ArrayVector columns = rows->columns();
    columns.resize(choice_.indexes().size());
    for (columnar::ArrayPtr& column : columns) {
      column = columnar::WithoutViews(types_only_ ? columnar::Nulls(column->type(), 1) : column);
    }
    batch.columns = choice_.Arrange(columns);
    return true;
  }

  double progress() const override { return progress_; }

 private:
  std::shared_ptr<arrow::RecordBatch> NextSlice(Batch& batch) {
    const std::scoped_lock lock(mutex_);
    // If this throws, the stream is of no more use to the other readers.
    if (std::exchange(ended_, true)) return nullptr;
    while (!rest_ || rest_->num_rows() == 0) {
      rest_ = batches_.Next();
      if (!rest_) return nullptr;
    }
    ended_ = types_only_;
    progress_ = batches_.progress();
    batch.first_row = next_row_;
    batch.rows = types_only_ ? 1 : std::min(rest_->num_rows(), datafile::kBatchRows);
    next_row_ += batch.rows;
    return std::exchange(rest_, rest_->Slice(batch.rows))->Slice(0, batch.rows);
  }

  ColumnChoice choice_;
  bool types_only_;
  std::atomic<double> progress_ = 0;

  std::mutex mutex_;
  IpcBatches batches_;
  std::shared_ptr<arrow::RecordBatch> rest_;
  int64_t next_row_ = 1;
  bool ended_ = false;
};

class IpcFiles final : public Adapter {
 public:
  bool Recognizes(const OpenFile& file) const override {
    return StartsWith(file, kIpcFileMagic) || StartsWith(file, kIpcMessageMark);
  }

  Heading ReadHeading(const OpenFile& file, const TextOptions& /*options*/) const override {
    return {.columns = ColumnNames(*IpcBatches({file.path, Seekable(file)}).schema(), file.path)};
  }

  std::unique_ptr<Cursor> Open(const OpenFile& file, const TextOptions& /*options*/,
                               const Selection& selection, Input& /*input*/) const override {
    return std::make_unique<IpcCursor>(OpenFile{file.path, Seekable(file)}, selection);
  }
};

}  // namespace

const Adapter& ArrowAdapter() {
  static const IpcFiles kAdapter;
  return kAdapter;
}

}  // namespace lakepact::source
