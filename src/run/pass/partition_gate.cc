#include "run/pass/partition_gate.h"

#include <algorithm>
#include <utility>

#include "sinks/partitions/overwrite_record.h"

namespace lakepact::pipeline {

using columnar::Rows;

PartitionGate::PartitionGate(PartitionGrouper grouper, const table::Schema& schema,
                             const PartitionPlan& plan)
    : grouper_(std::move(grouper)),
      columns_(schema.PartitionFields()),
      plan_(plan),
      tally_(schema) {}

void PartitionGate::Count(const cast::Batch& batch, const Verdict& verdict) {
  for (const PartitionGroup& group : grouper_.Group(batch, verdict)) {
    tally_.Add(group, batch.origin.input, verdict.rejected);
  }
}

PartitionGate::Verdicts PartitionGate::Filter(const cast::Batch& batch, const Verdict& verdict) {
  const int input = batch.origin.input;
  const Rows purged =
      plan_.find_purged ? plan_.find_purged(batch, grouper_.stored_fields()) : Rows();
  Rows elsewhere = purged;
  Rows superseded;
  for (PartitionGroup& group : grouper_.Group(batch, verdict)) {
    group.rows = columnar::Difference(group.rows, purged);
    if (group.rows.empty()) continue;
    if (plan_.reread.contains(input) &&
        !plan_.rebuilt.contains(sink::DigestPartition(group.values, columns_))) {
      tally_.Add(group.values, input, 0, 0);
      elsewhere.append_range(group.rows);
      continue;
    }
    tally_.Add(group, input, verdict.rejected);
    if (plan_.replaced_in) superseded.append_range(Superseded(batch, group, verdict.rejected));
  }
  std::ranges::sort(elsewhere);
  std::ranges::sort(superseded);

  Verdicts verdicts{verdict, verdict};
  verdicts.for_table.rejected =
      columnar::Union(verdict.rejected, columnar::Union(elsewhere, superseded));
  Verdict& bad = verdicts.for_quarantine;
  bad.rejected = columnar::Difference(bad.rejected, elsewhere);
  for (Verdict::Failure& failure : bad.failures) {
    failure.rows = columnar::Difference(failure.rows, elsewhere);
  }
  const int64_t rejected = std::ssize(verdict.rejected) - std::ssize(bad.rejected);
  const std::scoped_lock lock(mutex_);
  left_out_.Merge({.superseded = std::ssize(superseded),
                   .purged = std::ssize(purged),
                   .accepted_elsewhere = std::ssize(elsewhere) - rejected,
                   .rejected_elsewhere = rejected});
  return verdicts;
}

Rows PartitionGate::Superseded(const cast::Batch& batch, const PartitionGroup& group,
                               const Rows& rejected) const {
  const int64_t replaced = plan_.replaced_in(group.values);
  if (replaced == 0) return {};
  Rows rows = columnar::Difference(group.rows, rejected);
  std::erase_if(rows, [&](int32_t row) {
    return plan_.brought_in(batch.origin.input, batch.origin.RowNumber(row)) >= replaced;
  });
  return rows;
}

void LeftOutRows::Merge(const LeftOutRows& other) {
  superseded += other.superseded;
  purged += other.purged;
  accepted_elsewhere += other.accepted_elsewhere;
  rejected_elsewhere += other.rejected_elsewhere;
}

void LeftOutRows::Correct(Outcome& outcome) const {
  outcome.rows_accepted -= accepted_elsewhere;
  outcome.rows_quarantined -= rejected_elsewhere;
  const int64_t rows = accepted_elsewhere + rejected_elsewhere;
  const int64_t read = std::min(rows, outcome.rows_read);
  outcome.rows_read -= read;
  outcome.rows_added -= rows - read;
  outcome.rows_read += purged;
  outcome.rows_removed += purged;
}

}  // namespace lakepact::pipeline
