#include "formats/parquet/source/parquet.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "formats/input/columns.h"
#include "formats/parquet/input.h"
#include "support/columnar/uuids.h"
#include "support/columnar/views.h"

namespace lakepact::source {
namespace {

using datafile::ParquetInput;

std::vector<std::string> ColumnNames(const ParquetInput& file, std::string_view path) {
  std::vector<std::string> names = file.schema()->field_names();
  RequireDistinctColumns(names, path);
  return names;
}

// The wanted columns in a file's terms.
struct Projection {
  Projection(const ParquetInput& file, std::string_view path,
             const std::vector<std::string>& wanted) {
    const auto names = ColumnNames(file, path);
    for (const std::string& name : wanted) places.push_back(FindColumn(names, name));
    const auto indexes = places;
    const datafile::StoredField root = datafile::DescribeFields(*file.schema());
    const std::vector<std::vector<bool>> uuids = file.UuidLeaves();
    size_t place = 0;
    for (size_t i = 0; i < root.children.size(); ++i) {
      if (!std::ranges::contains(indexes, std::optional(i))) continue;
      const datafile::StoredField& field = root.children[i];
      AddLeaves(field);
      uuid_leaves.push_back(uuids[i]);
      if (arrow::is_string(field.type->id()) || field.type->id() == arrow::Type::STRING_VIEW) {
        columns.dictionary_leaves.push_back(field.leaf);
      }
      std::ranges::replace(places, std::optional(i), std::optional(place++));
    }
  }

  void AddLeaves(const datafile::StoredField& field) {
    if (field.leaf >= 0) columns.leaves.push_back(field.leaf);
    for (const datafile::StoredField& child : field.children) AddLeaves(child);
  }

  /// Where each wanted column is in a decoded batch.
  std::vector<std::optional<size_t>> places;
  datafile::ParquetColumns columns;
  /// For each decoded column.
  std::vector<std::vector<bool>> uuid_leaves;
};

// The rows of one row group that are still to be read.
class GroupStream {
 public:
  GroupStream(size_t index, const datafile::Group& group)
      : index_(index), next_row_(group.first_row + 1), rows_left_(group.rows) {}

  bool done() const { return rows_left_ == 0; }

  void Read(const ParquetInput& file, const Projection& projection, Batch& batch) {
    std::shared_ptr<arrow::RecordBatch> decoded;
    if (!projection.columns.leaves.empty()) {
      if (!decoder_) decoder_ = file.Decode(index_, projection.columns);
      decoded = decoder_->Next();
    }
    batch.first_row = next_row_;
    batch.rows = decoded ? decoded->num_rows() : std::min(rows_left_, datafile::kBatchRows);
    for (const auto& place : projection.places) {
      batch.columns.push_back(
          place ? columnar::MarkUuids(columnar::WithoutViews(decoded->column(*place)),
                                      projection.uuid_leaves[*place])
                : nullptr);
    }
    next_row_ += batch.rows;
    rows_left_ -= batch.rows;
  }

 private:
  size_t index_;
  int64_t next_row_;
  int64_t rows_left_;
  std::unique_ptr<datafile::GroupDecoder> decoder_;
};

// A reader borrows a row group for one batch. So there are never more groups open than readers,
// and the readers of a single large group take turns to decode it.
class ParquetCursor final : public Cursor {
 public:
  ParquetCursor(const OpenFile& source, const std::vector<std::string>& wanted, const Part& part)
      : file_(source.path, Seekable(source)), projection_(file_, source.path, wanted) {
    const size_t end = part.is_whole() ? file_.groups().size() : part.end;
    for (size_t i = part.begin; i < end; ++i) {
      const datafile::Group& group = file_.groups().at(i);
      if (group.rows > 0) idle_.push_back(std::make_unique<GroupStream>(i, group));
      total_rows_ += group.rows;
    }
    std::ranges::reverse(idle_);
  }

  bool Next(Batch& batch) override {
    auto group = Borrow();
    if (!group) return false;
    try {
      group->Read(file_, projection_, batch);
    } catch (...) {
      GiveBack(nullptr);
      throw;
    }
    rows_read_ += batch.rows;
    GiveBack(group->done() ? nullptr : std::move(group));
    return true;
  }

  double progress() const override {
    return static_cast<double>(rows_read_) / std::max<int64_t>(total_rows_, 1);
  }

 private:
  std::unique_ptr<GroupStream> Borrow() {
    std::unique_lock lock(mutex_);
    given_back_.wait(lock, [&] { return !idle_.empty() || borrowed_ == 0; });
    if (idle_.empty()) return nullptr;
    auto group = std::move(idle_.back());
    idle_.pop_back();
    ++borrowed_;
    return group;
  }

  void GiveBack(std::unique_ptr<GroupStream> group) {
    const std::scoped_lock lock(mutex_);
    if (group) idle_.push_back(std::move(group));
    --borrowed_;
    given_back_.notify_all();
  }

  ParquetInput file_;
  Projection projection_;
  int64_t total_rows_ = 0;
  std::atomic<int64_t> rows_read_ = 0;

  std::mutex mutex_;
  std::condition_variable given_back_;
  std::vector<std::unique_ptr<GroupStream>> idle_;
  int borrowed_ = 0;
};

}  // namespace

std::vector<std::string> ReadParquetColumns(const OpenFile& source) {
  return ColumnNames(ParquetInput(source.path, Seekable(source)), source.path);
}

std::unique_ptr<Cursor> OpenParquet(const OpenFile& source, const std::vector<std::string>& wanted,
                                    const Part& part) {
  return std::make_unique<ParquetCursor>(source, wanted, part);
}

std::vector<Part> SplitParquet(const OpenFile& source, int64_t size) {
  const ParquetInput file(source.path, Seekable(source));
  int64_t rows = 0;
  for (const datafile::Group& group : file.groups()) rows += group.rows;
  const double row_bytes = static_cast<double>(source.file->size()) / std::max<int64_t>(rows, 1);
  std::vector<Part> parts(1);
  for (const datafile::Group& group : file.groups()) {
    if (const Part last = parts.back(); last.bytes >= size) {
      parts.push_back({.begin = last.end, .end = last.end, .first_row = group.first_row + 1});
    }
    ++parts.back().end;
    parts.back().bytes += static_cast<int64_t>(row_bytes * group.rows) + 1;
  }
  return parts;
}

}  // namespace lakepact::source
