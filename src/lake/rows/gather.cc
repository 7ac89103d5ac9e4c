#include "lake/rows/gather.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/datafile/dictionary.h"
#include "support/columnar/reorder.h"
#include "support/columnar/status.h"

namespace lakepact::lsm {
namespace {

using columnar::Unwrap;

// Of `rows` rows, with the names of `model` and whatever types `column_at` gives.
template <typename ColumnAt>
std::shared_ptr<arrow::RecordBatch> MakeBatch(const arrow::RecordBatch& model, int64_t rows,
                                              ColumnAt column_at) {
  arrow::FieldVector fields = model.schema()->fields();
  arrow::ArrayVector columns;
  for (int index = 0; index < model.num_columns(); ++index) {
    fields[index] = fields[index]->WithType(columns.emplace_back(column_at(index))->type());
  }
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows, std::move(columns));
}

std::shared_ptr<arrow::Array> JoinColumn(const arrow::RecordBatchVector& batches, int index) {
  const arrow::ArrayVector chunks = datafile::GatherColumn(batches, index);
  return chunks.size() == 1 ? chunks[0] : Unwrap(arrow::Concatenate(chunks));
}

}  // namespace

int Gatherer::Add(std::shared_ptr<arrow::RecordBatch> batch) {
  sources_.push_back({.batch = std::move(batch)});
  return static_cast<int>(sources_.size()) - 1;
}

void Gatherer::Pick(int batch, int64_t begin, int64_t end) {
  Source& source = sources_[batch];
  if (source.end == 0) source.begin = begin;
  source.end = end;
  rows_ += end - begin;
  if (!picks_.empty() && picks_.back().batch == batch && picks_.back().end == begin) {
    picks_.back().end = end;
  } else {
    picks_.push_back({.batch = batch, .begin = begin, .end = end});
  }
}

std::vector<int32_t> Gatherer::Indexes(const std::vector<int64_t>& shifts) const {
  std::vector<int32_t> indexes(rows_);
  int32_t* next = indexes.data();
  for (const Stretch& pick : picks_) {
    int32_t* const end = next + (pick.end - pick.begin);
    std::iota(next, end, static_cast<int32_t>(pick.begin + shifts[pick.batch]));
    next = end;
  }
  return indexes;
}

std::shared_ptr<arrow::RecordBatch> Gatherer::Finish() {
  arrow::RecordBatchVector used;
  std::vector<int64_t> shifts;
  int64_t length = 0;
  for (const Source& source : sources_) {
    shifts.push_back(length - source.begin);
    length += source.end - source.begin;
    if (source.end == 0) continue;
    used.push_back(datafile::DecodePoorDictionaries(
        source.batch->Slice(source.begin, source.end - source.begin)));
  }
  std::shared_ptr<arrow::RecordBatch> result;
  if (picks_.size() == 1) {
    result = used[0];
  } else if (!picks_.empty()) {
    const auto indexes = Indexes(shifts);
    // Column by column, so that each concatenation is still in the cache when it is picked from.
    result = MakeBatch(*used[0], rows_, [&](int index) {
      return columnar::Reorder(*JoinColumn(used, index), indexes);
    });
  }
  sources_.clear();
  picks_.clear();
  rows_ = 0;
  return result;
}

std::shared_ptr<arrow::RecordBatch> Concatenate(const arrow::RecordBatchVector& batches) {
  if (batches.size() == 1) return batches[0];
  int64_t rows = 0;
  for (const auto& batch : batches) rows += batch->num_rows();
  return MakeBatch(*batches.at(0), rows, [&](int index) { return JoinColumn(batches, index); });
}

}  // namespace lakepact::lsm
