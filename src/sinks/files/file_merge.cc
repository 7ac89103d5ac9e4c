#include "sinks/files/file_merge.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "sinks/merge/cells.h"

namespace lakepact::sink {
namespace {

bool IsSeen(const KeyRows& input, int32_t row) {
  const RowTraits& traits = input.traits(row);
  return !traits.deletes && !traits.remembered && input.positions[row] != kRemembered;
}

void ApplyMerge(const KeyRows& input, const ColumnOrder& order, int32_t row,
                std::optional<Cells>& newest) {
  if (newest && order.Loses(row, newest->row())) return;
  Cells cells(row);
  if (newest && IsSeen(input, newest->row())) cells.Take(input.traits(row).lacks, *newest);
  newest = std::move(cells);
}

BatchPtr Remembered(const KeyRows& input, const std::vector<Cells>& rows,
                    const std::vector<int>& key, const table::ChangeOrder& order) {
  columnar::Rows deletes;
  for (int32_t i = 0; i < std::ssize(rows); ++i) {
    if (input.traits(rows[i].row()).deletes) deletes.push_back(i);
  }
  std::vector<ArrayPtr> columns = Gather(*input.rows, rows);
  for (int i = 0; i < std::ssize(columns); ++i) {
    if (std::ranges::contains(key, i) || std::ranges::contains(order.columns(), i)) continue;
    columns[i] = columnar::WithNulls(columns[i], deletes);
  }
  return BatchOf(columns);
}

}  // namespace

MergedRows MergeKeys(const KeyRows& input, const std::vector<int>& key,
                     const table::ChangeOrder& columns, ArrivalOrder& arrivals) {
  const ColumnOrder order(columns, input);
  const bool is_ordered = !columns.columns().empty();
  std::vector<Cells> seen;
  std::vector<Cells> remembered;
  std::vector<int32_t> incoming;
  for (size_t i = 0; i + 1 < input.starts.size(); ++i) {
    std::optional<Cells> newest;
    incoming.clear();
    for (int32_t row = input.starts[i]; row < input.starts[i + 1]; ++row) {
      input.is_incoming(row) ? incoming.push_back(row) : ApplyMerge(input, order, row, newest);
    }
    if (!is_ordered) arrivals.Sift(input, i, incoming);
    order.SortEachInput(incoming);
    for (const int32_t row : incoming) ApplyMerge(input, order, row, newest);
    if (IsSeen(input, newest->row())) {
      seen.push_back(*std::move(newest));
    } else if (is_ordered || !input.traits(newest->row()).deletes) {
      remembered.push_back(*std::move(newest));
    }
  }
  return {.rows = seen.empty() ? nullptr : BatchOf(Gather(*input.rows, seen)),
          .remembered = remembered.empty() ? nullptr : Remembered(input, remembered, key, columns)};
}

}  // namespace lakepact::sink
