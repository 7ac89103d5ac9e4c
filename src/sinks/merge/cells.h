#pragma once

// Rows that are put together from the values of other rows of one batch.

#include <cstdint>
#include <utility>
#include <vector>

#include "sinks/merge/sorted_rows.h"

namespace lakepact::sink {

/// Says for each column which row has its value.
class Cells {
 public:
  explicit Cells(int32_t row = 0) : row_(row) {}

  /// The row that gives every column for which no other is set.
  int32_t row() const { return row_; }
  int32_t At(int column) const;
  void Set(int column, int32_t row);

  /// Gives these columns the values that `other` has.
  void Take(const std::vector<int>& columns, const Cells& other);

 private:
  friend std::vector<ArrayPtr> Gather(const arrow::RecordBatch&, const std::vector<Cells>&);

  int32_t row_;
  std::vector<std::pair<int, int32_t>> others_;
};

/// The columns of a batch that has one row for each of `wanted`.
std::vector<ArrayPtr> Gather(const arrow::RecordBatch& rows, const std::vector<Cells>& wanted);

/// Null is the same as null, and NaN as NaN.
bool SameValue(const arrow::RecordBatch& rows, int column, const Cells& a, const Cells& b);

}  // namespace lakepact::sink
