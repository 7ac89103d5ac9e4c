#include "sinks/merge/cells.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <map>

#include "support/columnar/reorder.h"

namespace lakepact::sink {

int32_t Cells::At(int column) const {
  const auto found = std::ranges::find(others_, column, &std::pair<int, int32_t>::first);
  return found == others_.end() ? row_ : found->second;
}

void Cells::Set(int column, int32_t row) {
  std::erase_if(others_, [&](const auto& other) { return other.first == column; });
  if (row != row_) others_.emplace_back(column, row);
}

void Cells::Take(const std::vector<int>& columns, const Cells& other) {
  for (const int column : columns) Set(column, other.At(column));
}

std::vector<ArrayPtr> Gather(const arrow::RecordBatch& rows, const std::vector<Cells>& wanted) {
  std::vector<int32_t> usual;
  usual.reserve(wanted.size());
  for (const Cells& cells : wanted) usual.push_back(cells.row_);
  std::map<int, std::vector<int32_t>> mixed;
  for (size_t i = 0; i < wanted.size(); ++i) {
    for (const auto& [column, row] : wanted[i].others_) {
      mixed.try_emplace(column, usual).first->second[i] = row;
    }
  }
  std::vector<ArrayPtr> columns;
  columns.reserve(rows.num_columns());
  for (int i = 0; i < rows.num_columns(); ++i) {
    columns.push_back(columnar::Reorder(*rows.column(i), mixed.contains(i) ? mixed[i] : usual));
  }
  return columns;
}

bool SameValue(const arrow::RecordBatch& rows, int column, const Cells& a, const Cells& b) {
  const int32_t one = a.At(column);
  const int32_t other = b.At(column);
  if (one == other) return true;
  const ArrayPtr values = rows.column(column);
  return values->RangeEquals(one, one + 1, other, *values,
                             arrow::EqualOptions::Defaults().nans_equal(true));
}

}  // namespace lakepact::sink
