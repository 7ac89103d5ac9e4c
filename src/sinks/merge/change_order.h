#pragma once

// Which of two changes to a key is the newer.

#include <cstdint>
#include <map>
#include <vector>

#include "lake/rows/change_order.h"
#include "sinks/merge/key_groups.h"

namespace lakepact::sink {

/// The order that a target's ordering columns give the rows of a batch.
class ColumnOrder {
 public:
  /// Both must outlive it.
  ColumnOrder(const table::ChangeOrder& columns, const KeyRows& input)
      : columns_(columns), input_(input), values_(columns.ValuesOf(*input.rows)) {}

  bool IsOlder(int32_t a, int32_t b) const;

  /// As `IsOlder`, but throws Error with kChangeOrder if the input of `row` lacks such a column.
  bool Loses(int32_t row, int32_t other) const;

  /// Leaves the inputs in their order, and sorts the rows of each.
  void SortEachInput(std::vector<int32_t>& rows) const;

 private:
  const table::ChangeOrder& columns_;
  const KeyRows& input_;
  table::ChangeOrder::Values values_;
};

/// The order of changes that no column dates.
class ArrivalOrder {
 public:
  /// `options` must outlive it.
  explicit ArrivalOrder(const table::WriteOptions& options);

  /// Whether a replayed `row` arrived before the stored row with this sequence number. If so, it is
  /// counted as left out.
  bool LeavesOut(const KeyRows& input, int32_t row, int64_t stored_number);

  /// Takes from `rows`, which are incoming rows of the key at index `key`, those that are older
  /// than the stored ones. Throws Error with kChangeOrder if the names and times of files disagree.
  void Sift(const KeyRows& input, size_t key, std::vector<int32_t>& rows);

  /// Also leaves out the replayed rows that a run took before tables kept the time of arrivals.
  void SiftUntimed(const KeyRows& input, std::vector<int32_t>& rows);

  /// The position that the write gave an incoming row.
  int64_t GivenPosition(const KeyRows& input, int32_t row) const;

  int64_t left_out() const { return left_out_; }

 private:
  const table::Arrival& ArrivalOf(const KeyRows& input, int32_t row) const;

  const table::WriteOptions& options_;
  /// The index of the input that has each rank.
  std::map<int64_t, int64_t> inputs_;
  int64_t left_out_ = 0;
};

}  // namespace lakepact::sink
