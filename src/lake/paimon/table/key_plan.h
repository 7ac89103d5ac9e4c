#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "lake/paimon/buckets.h"
#include "lake/paimon/commit.h"
#include "lake/paimon/hash_index.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/table/binding.h"
#include "lake/paimon/table/partition_spec.h"
#include "lake/rows/change_order.h"
#include "lake/rows/sorter.h"

namespace lakepact::table {

/// One of the writers that share out the buckets of a key table.
struct WriterShare {
  int index = 0;
  int writers = 1;

  /// Its buckets of the partition with this serialized value.
  paimon::Lane LaneIn(std::string_view partition) const;
};

/// What the attempts of one write to a key table share.
struct KeyPlan {
  /// `binding` must outlive the plan. Throws Error with kInvalidArgument.
  KeyPlan(const Binding& binding, const WriteOptions& options);

  const Binding& binding;
  lsm::Layout layout;
  paimon::Bucketing bucketing;
  ChangeOrder changes;
  /// The columns of the primary key, partition columns included.
  std::vector<int> whole_key;
  PartitionScope scope;
  int64_t memory_limit;
  WriterShare share;
  /// By rank. A written row's position names its input by that.
  std::vector<Arrival> arrivals;
  bool replays;
  /// Written rows have one more column, with a bit for each of the table's that their input lacks.
  bool marks_absent;
  /// The table's columns that no input has.
  std::vector<int> never_given;

  bool moves_keys() const { return bucketing.mode == paimon::BucketMode::kCrossPartition; }
  paimon::Isolation IsolationOf(bool overwrite) const {
    if (moves_keys()) return paimon::Isolation::kTable;
    return overwrite ? paimon::Isolation::kNone : paimon::Isolation::kPartitions;
  }

  /// Sorting does not tell the outcome for a key: each of its written rows has to be looked at.
  bool NeedsEveryRow() const;
  /// Whether the write must compare its rows with the stored ones, because readers would not choose
  /// the right version by themselves.
  bool NeedsStoredRows() const;

  /// Null if the write has no arrivals.
  const Arrival* ArrivalOf(int64_t position) const;
  /// The sequence number that goes with the arrival of this row.
  int64_t NumberOf(int64_t position) const;
};

}  // namespace lakepact::table
