#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "run/pass/partition_plan.h"
#include "run/pass/partition_tally.h"

namespace lakepact::pipeline {

/// The rows that a `PartitionPlan` has left out.
struct LeftOutRows {
  void Merge(const LeftOutRows& other);
  /// Takes the rows that earlier files have in other partitions out of the job's counts, and
  /// counts purged rows as removed.
  void Correct(Outcome& outcome) const;

  /// Accepted rows whose partition a later run has replaced.
  int64_t superseded = 0;
  int64_t purged = 0;
  int64_t accepted_elsewhere = 0;
  int64_t rejected_elsewhere = 0;
};

/// Counts a job's rows by partition, and picks those that a `PartitionPlan` leaves out.
class PartitionGate {
 public:
  /// Each output takes the rows that its verdict is about, and ignores the others.
  struct Verdicts {
    /// Its rejected rows include the accepted ones that are left out.
    Verdict for_table;
    Verdict for_quarantine;
  };

  /// `plan` outlives the gate.
  PartitionGate(PartitionGrouper grouper, const table::Schema& schema, const PartitionPlan& plan);

  /// Thread-safe. `Count` is enough for a plan that leaves no row out.
  void Count(const cast::Batch& batch, const Verdict& verdict);
  Verdicts Filter(const cast::Batch& batch, const Verdict& verdict);

  /// Call these after the last row.
  const LeftOutRows& left_out() const { return left_out_; }
  const PartitionCounts& counts() const { return tally_.counts(); }

 private:
  columnar::Rows Superseded(const cast::Batch& batch, const PartitionGroup& group,
                            const columnar::Rows& rejected) const;

  PartitionGrouper grouper_;
  std::vector<DataField> columns_;
  const PartitionPlan& plan_;
  PartitionTally tally_;
  std::mutex mutex_;
  LeftOutRows left_out_;
};

}  // namespace lakepact::pipeline
