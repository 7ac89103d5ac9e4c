#include "run/pass/dispatch.h"

#include <utility>

namespace lakepact::pipeline {
namespace {

std::vector<AddedColumn> WithOrderedTexts(std::vector<AddedColumn> added,
                                          const DispatchOrder& order) {
  for (size_t i = 0; i < added.size(); ++i) added[i].text = order.added_texts.at(i);
  return added;
}

}  // namespace

void Dispatched::Merge(const Dispatched& other) {
  rejections += other.rejections;
  MergeCounts(other.partitions, partitions);
  left_out.Merge(other.left_out);
  hashes.salted.insert_range(other.hashes.salted);
  hashes.unsalted.insert_range(other.hashes.unsalted);
}

Dispatch::Dispatch(const Job& job, const std::vector<AddedColumn>& added,
                   const DispatchOrder& order, const RowSink::Output& accepted,
                   const RowSink::Output& rejected)
    : job_(job),
      order_(order),
      added_(WithOrderedTexts(added, order)),
      sink_(job, added_, order.run_id, order.now, accepted, rejected),
      gate_({job, order.schema, added_, order.run_id, order.now}, order.schema, order.partitions) {}

void Dispatch::Add(const cast::Batch& batch, const Verdict& verdict) {
  if (order_.hashes_to_note > 0) {
    const std::scoped_lock lock(mutex_);
    if (hashes_.salted.size() < order_.hashes_to_note) hashes_.Add(job_.source().fields(), batch);
  }
  if (order_.partitions.leaves_rows_out()) {
    const PartitionGate::Verdicts verdicts = gate_.Filter(batch, verdict);
    sink_.AddAccepted(batch, verdicts.for_table);
    sink_.AddRejected(batch, verdicts.for_quarantine);
    return;
  }
  if (order_.overwrite) gate_.Count(batch, verdict);
  sink_.AddAccepted(batch, verdict);
  sink_.AddRejected(batch, verdict);
}

Dispatched Dispatch::Finish() && {
  return {.rejections = sink_.rejections(),
          .partitions = gate_.counts(),
          .left_out = gate_.left_out(),
          .hashes = std::move(hashes_)};
}

}  // namespace lakepact::pipeline
