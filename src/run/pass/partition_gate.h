#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "run/pass/partition_plan.h"
#include "run/pass/partition_tally.h"

namespace lakepact::pipeline {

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

  /// Takes the rows that earlier files have in other partitions out of the job's counts, and
  /// counts purged rows as removed.
  void Correct(Outcome& outcome) const;
  int64_t rows_superseded() const { return superseded_; }
  const PartitionCounts& counts() const { return tally_.counts(); }

 private:
  columnar::Rows Superseded(const cast::Batch& batch, const PartitionGroup& group,
                            const columnar::Rows& rejected) const;

  PartitionGrouper grouper_;
  std::vector<DataField> columns_;
  const PartitionPlan& plan_;
  PartitionTally tally_;
  std::atomic<int64_t> superseded_ = 0;
  std::atomic<int64_t> purged_ = 0;
  std::atomic<int64_t> accepted_elsewhere_ = 0;
  std::atomic<int64_t> rejected_elsewhere_ = 0;
};

}  // namespace lakepact::pipeline
