#include "sources/files/arrow_stream.h"

#include <arrow/array/array_base.h>
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>
#include <atomic>

#include "formats/datafile/format_reader.h"
#include "formats/input/columns.h"
#include "formats/input/fingerprint.h"
#include "sources/files/input_scan.h"
#include "support/columnar/arrays.h"
#include "support/columnar/status.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

constexpr const char* kName = "the Arrow stream";

// Views are converted as each slice is read, so the input is never held twice.
using columnar::WithoutViews;

struct Slice {
  std::shared_ptr<arrow::RecordBatch> rows;
  int64_t first_row = 1;
};

class SliceCursor final : public Cursor {
 public:
  SliceCursor(const std::vector<Slice>& slices, const Input& input,
              const std::vector<std::string>& wanted)
      : slices_(slices) {
    for (const std::string& name : wanted) places_.push_back(FindColumn(input.columns, name));
  }

  bool Next(Batch& batch) override {
    const size_t index = next_++;
    if (index >= slices_.size()) return false;
    const Slice& slice = slices_[index];
    batch.first_row = slice.first_row;
    batch.rows = slice.rows->num_rows();
    for (const std::optional<size_t>& place : places_) {
      batch.columns.push_back(place ? WithoutViews(slice.rows->column(static_cast<int>(*place)))
                                    : nullptr);
    }
    return true;
  }

  double progress() const override {
    return std::min(1.0, static_cast<double>(next_) / static_cast<double>(slices_.size() + 1));
  }

 private:
  const std::vector<Slice>& slices_;
  std::vector<std::optional<size_t>> places_;
  std::atomic<size_t> next_ = 0;
};

// A serialized batch leaves out its dictionaries, so these are decoded first.
std::string Digest(const arrow::RecordBatch& rows) {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  for (const columnar::ArrayPtr& column : rows.columns()) {
    columns.push_back(columnar::Plain(WithoutViews(column)));
    fields.push_back(arrow::field("", columns.back()->type()));
  }
  const auto bytes = columnar::Unwrap(arrow::ipc::SerializeRecordBatch(
      *arrow::RecordBatch::Make(arrow::schema(fields), rows.num_rows(), columns),
      arrow::ipc::IpcWriteOptions::Defaults()));
  return DigestText(std::string_view(*bytes));
}

class StreamSource final : public Source {
 public:
  explicit StreamSource(ArrowArrayStream& stream) {
    const auto reader =
        columnar::Unwrap(arrow::ImportRecordBatchReader(&stream), codes::kIo, kName);
    inputs_.push_back({.path = kName,
                       .columns = reader->schema()->field_names(),
                       .columns_known = true,
                       .location = "arrow:stream"});
    RequireDistinctColumns(inputs_.front().columns, kName);
    int64_t next_row = 1;
    while (const auto batch = columnar::Unwrap(reader->Next(), codes::kIo, kName)) {
      for (int64_t offset = 0; offset < batch->num_rows(); offset += datafile::kBatchRows) {
        slices_.push_back({batch->Slice(offset, datafile::kBatchRows), next_row + offset});
      }
      next_row += batch->num_rows();
    }
  }

  const std::vector<Input>& inputs() const override { return inputs_; }

  std::unique_ptr<Scan> StartScan(std::vector<std::string> columns) override {
    return ScanInputs(inputs_, [this, wanted = std::move(columns)](size_t /*input*/) {
      return std::make_unique<SliceCursor>(slices_, inputs_.front(), wanted);
    });
  }

  std::string Fingerprint() override {
    Input& input = inputs_.front();
    if (input.digest.empty()) {
      std::string all;
      for (const std::string& name : input.columns) all += DigestText(name);
      for (const Slice& slice : slices_) all += Digest(*slice.rows);
      input.digest = DigestText(all);
    }
    return input.digest;
  }

 private:
  std::vector<Input> inputs_;
  std::vector<Slice> slices_;
};

}  // namespace

std::unique_ptr<Source> OpenArrowStream(ArrowArrayStream& stream) {
  return std::make_unique<StreamSource>(stream);
}

}  // namespace lakepact::source
