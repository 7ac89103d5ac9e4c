#include "formats/typed/grouped_adapter.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <utility>

#include "formats/typed/column_choice.h"

namespace lakepact::source {
namespace {

int64_t RowsIn(const GroupedFile& file) {
  int64_t rows = 0;
  for (const datafile::Group& group : file.groups()) rows += group.rows;
  return rows;
}

// The rows of one group that are still to be read.
class GroupStream {
 public:
  GroupStream(size_t index, const datafile::Group& group)
      : index_(index), next_row_(group.first_row + 1), rows_left_(group.rows) {}

  bool done() const { return rows_left_ == 0; }

  void Read(const GroupedFile& file, const ColumnChoice& choice, Batch& batch) {
    batch.first_row = next_row_;
    batch.rows = std::min(rows_left_, datafile::kBatchRows);
    arrow::ArrayVector columns;
    if (!choice.indexes().empty()) {
      if (!decoder_) decoder_ = file.Decode(index_, choice.indexes());
      const auto rows = NextSlice();
      batch.rows = rows->num_rows();
      columns = rows->columns();
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = file.Present(choice.indexes()[i], columns[i]);
    }
    batch.columns = choice.Arrange(columns);
    next_row_ += batch.rows;
    rows_left_ -= batch.rows;
  }

 private:
  // ORC decodes a stripe whole, and one may have millions of rows.
  std::shared_ptr<arrow::RecordBatch> NextSlice() {
    auto rows = rest_ ? std::exchange(rest_, nullptr) : decoder_->Next();
    if (rows->num_rows() <= datafile::kBatchRows) return rows;
    rest_ = rows->Slice(datafile::kBatchRows);
    return rows->Slice(0, datafile::kBatchRows);
  }

  size_t index_;
  int64_t next_row_;
  int64_t rows_left_;
  std::unique_ptr<datafile::GroupDecoder> decoder_;
  std::shared_ptr<arrow::RecordBatch> rest_;
};

// A reader borrows a group for one batch. So there are never more groups open than readers, and
// the readers of a single large group take turns to decode it.
class GroupCursor final : public Cursor {
 public:
  GroupCursor(std::unique_ptr<GroupedFile> file, ColumnChoice choice, const Part& part)
      : file_(std::move(file)), choice_(std::move(choice)) {
    const size_t end = part.is_whole() ? file_->groups().size() : part.end;
    for (size_t i = part.begin; i < end; ++i) {
      const datafile::Group& group = file_->groups().at(i);
      if (group.rows > 0) idle_.push_back(std::make_unique<GroupStream>(i, group));
      total_rows_ += group.rows;
    }
    std::ranges::reverse(idle_);
  }

  bool Next(Batch& batch) override {
    auto group = Borrow();
    if (!group) return false;
    try {
      group->Read(*file_, choice_, batch);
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

  std::unique_ptr<GroupedFile> file_;
  ColumnChoice choice_;
  int64_t total_rows_ = 0;
  std::atomic<int64_t> rows_read_ = 0;

  std::mutex mutex_;
  std::condition_variable given_back_;
  std::vector<std::unique_ptr<GroupStream>> idle_;
  int borrowed_ = 0;
};

// One row of nulls in the file's types, or none if the file has no rows.
class NullRowCursor final : public Cursor {
 public:
  NullRowCursor(const GroupedFile& file, const ColumnChoice& choice) : done_(RowsIn(file) == 0) {
    arrow::ArrayVector nulls;
    nulls.reserve(choice.indexes().size());
    for (const int i : choice.indexes()) {
      nulls.push_back(file.Present(i, columnar::Nulls(file.schema().field(i)->type(), 1)));
    }
    columns_ = choice.Arrange(nulls);
  }

  bool Next(Batch& batch) override {
    if (done_.exchange(true)) return false;
    batch.rows = 1;
    batch.columns = std::move(columns_);
    return true;
  }

  double progress() const override { return done_ ? 1 : 0; }

 private:
  std::atomic<bool> done_;
  arrow::ArrayVector columns_;
};

}  // namespace

Heading GroupedAdapter::ReadHeading(const OpenFile& file, const TextOptions& /*options*/) const {
  return {.columns = ColumnNames(OpenGroups(file)->schema(), file.path)};
}

std::unique_ptr<Cursor> GroupedAdapter::Open(const OpenFile& file, const TextOptions& /*options*/,
                                             const Selection& selection, Input& /*input*/) const {
  std::unique_ptr<GroupedFile> groups = OpenGroups(file);
  ColumnChoice choice(groups->schema(), file.path, selection.columns);
  if (selection.types_only) return std::make_unique<NullRowCursor>(*groups, choice);
  return std::make_unique<GroupCursor>(std::move(groups), std::move(choice), selection.part);
}

std::vector<Part> GroupedAdapter::Split(const OpenFile& file, const TextOptions& /*options*/,
                                        int64_t size, Input& /*input*/) const {
  const std::unique_ptr<GroupedFile> opened = OpenGroups(file);
  const double row_bytes =
      static_cast<double>(file.file->size()) / std::max<int64_t>(RowsIn(*opened), 1);
  std::vector<Part> parts(1);
  for (const datafile::Group& group : opened->groups()) {
    if (const Part last = parts.back(); last.bytes >= size) {
      parts.push_back({.begin = last.end, .end = last.end, .first_row = group.first_row + 1});
    }
    ++parts.back().end;
    parts.back().bytes += static_cast<int64_t>(row_bytes * group.rows) + 1;
  }
  return parts;
}

}  // namespace lakepact::source
