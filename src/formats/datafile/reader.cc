#include "formats/datafile/reader.h"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <roaring/roaring64map.hh>
#include <span>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/datafile/projection.h"

namespace lakepact::datafile {
namespace {

std::unique_ptr<FormatReader> Open(FileSystem& fs, const std::string& path,
                                   formats::Format format) {
  if (format == formats::Format::kOrc) return OpenOrc(path, fs.Open(path));
  if (format == formats::Format::kAvro) return OpenAvro(path, fs.Open(path));
  return OpenParquet(path, fs.Open(path));
}

// Counted from `first`.
columnar::Rows RowsAmong(const RowPositions& positions, int64_t first, int64_t count) {
  columnar::Rows rows;
  auto position = positions.begin();
  if (!position.move_equalorlarger(first)) return rows;
  for (const auto end = positions.end(); position != end && std::cmp_less(*position, first + count);
       ++position) {
    rows.push_back(static_cast<int32_t>(*position - first));
  }
  return rows;
}

// Maps ascending indexes among the remaining rows to their places before `dropped` were removed.
class Undropper {
 public:
  explicit Undropper(std::span<const int32_t> dropped) : dropped_(dropped) {}

  int32_t operator()(int32_t index) {
    while (passed_ < std::ssize(dropped_) && dropped_[passed_] <= index + passed_) ++passed_;
    return index + passed_;
  }

 private:
  std::span<const int32_t> dropped_;
  int32_t passed_ = 0;
};

}  // namespace

columnar::ArrayPtr Batch::Positions() const {
  std::vector<int64_t> positions(rows->num_rows());
  Undropper place(dropped);
  for (int32_t i = 0; i < std::ssize(positions); ++i) positions[i] = first_position + place(i);
  return std::make_shared<arrow::Int64Array>(rows->num_rows(),
                                             arrow::Buffer::FromVector(std::move(positions)));
}

void Batch::Drop(const columnar::Rows& indexes) {
  if (indexes.empty()) return;
  const auto filter = columnar::AllBut(indexes, rows->num_rows());
  arrow::ArrayVector columns;
  for (const auto& column : rows->columns()) columns.push_back(columnar::Keep(column, filter));
  rows = arrow::RecordBatch::Make(rows->schema(), rows->num_rows() - std::ssize(indexes),
                                  std::move(columns));
  columnar::Rows places;
  places.reserve(indexes.size());
  Undropper place(dropped);
  for (const int32_t index : indexes) places.push_back(place(index));
  dropped = columnar::Union(dropped, places);
}

struct Reader::State {
  State(FileSystem& fs, const std::string& path, formats::Format format, ReadOptions read_options)
      : options(std::move(read_options)),
        file(Open(fs, path, format)),
        projection(path, *file, options) {
    for (size_t i = 0; i < file->groups().size(); ++i) {
      const Group& group = file->groups()[i];
      if (group.rows > 0 && group.offset >= options.start && group.offset < options.end &&
          MightMatch(options.filter, [&](int id) { return projection.Range(*file, i, id); })) {
        groups.push_back(i);
      }
    }
  }

  ReadOptions options;
  std::unique_ptr<FormatReader> file;
  Projection projection;
  /// The wanted ones among the file's.
  std::vector<size_t> groups;
};

class Reader::Stream final : public BatchStream {
 public:
  Stream(std::shared_ptr<const State> state, size_t begin, size_t end)
      : state_(std::move(state)), next_group_(begin), end_group_(end) {}

  std::optional<Batch> Next() override {
    while (rows_left_ > 0 || next_group_ < end_group_) {
      if (rows_left_ == 0) OpenGroup(state_->groups.at(next_group_++));
      Batch batch = ReadBatch();
      if (batch.rows->num_rows() > 0) return batch;
    }
    return std::nullopt;
  }

 private:
  void OpenGroup(size_t index) {
    decoder_.reset();
    if (state_->projection.reads_columns()) {
      decoder_ = state_->file->Decode(index, state_->projection.stored(),
                                      state_->options.keep_dictionaries);
    }
    position_ = state_->file->groups()[index].first_row;
    rows_left_ = state_->file->groups()[index].rows;
  }

  // A decoder may give more rows at once than a batch should have.
  std::shared_ptr<arrow::RecordBatch> TakeRows() {
    if (!decoder_) return state_->projection.Apply(nullptr, std::min(rows_left_, kBatchRows));
    auto rows = std::move(rest_);
    if (!rows) {
      const auto decoded = decoder_->Next();
      rows = state_->projection.Apply(decoded.get(), decoded->num_rows());
    }
    if (rows->num_rows() <= kBatchRows) return rows;
    rest_ = rows->Slice(kBatchRows);
    return rows->Slice(0, kBatchRows);
  }

  Batch ReadBatch() {
    Batch batch{.rows = TakeRows(), .first_position = position_};
    const int64_t count = batch.rows->num_rows();
    if (const auto& positions = state_->options.deleted)
      batch.Drop(RowsAmong(*positions, position_, count));
    position_ += count;
    rows_left_ -= count;
    return batch;
  }

  std::shared_ptr<const State> state_;
  size_t next_group_;
  size_t end_group_;
  std::unique_ptr<GroupDecoder> decoder_;
  std::shared_ptr<arrow::RecordBatch> rest_;
  int64_t position_ = 0;
  int64_t rows_left_ = 0;
};

Reader::Reader(FileSystem& fs, const std::string& path, formats::Format format, ReadOptions options)
    : state_(std::make_shared<State>(fs, path, format, std::move(options))) {}

size_t Reader::group_count() const { return state_->groups.size(); }

std::unique_ptr<BatchStream> Reader::ReadGroup(size_t index) const {
  return std::make_unique<Stream>(state_, index, index + 1);
}

std::unique_ptr<BatchStream> Reader::ReadAll() const {
  return std::make_unique<Stream>(state_, 0, group_count());
}

}  // namespace lakepact::datafile
