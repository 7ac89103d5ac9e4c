#pragma once

// The pass over one share of the rows: checks, masks and writes them.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/cluster/cluster_writers.h"
#include "run/cluster/job_order.h"
#include "run/cluster/step.h"
#include "run/pass/partition_tally.h"
#include "schemas/table/wire.h"

namespace lakepact::distributed {

struct WriteOrder {
  SinkOrder accepted;
  std::optional<SinkOrder> rejected;
  /// Of the accepted rows' sink.
  table::Schema schema;
  std::string run_id;
  sink::Moment now;
  /// Of each added column. One may come from the driver's environment.
  std::vector<std::optional<std::string>> added_texts;
};
LAKEPACT_WIRE(WriteOrder, accepted, rejected, schema, run_id, now, added_texts);

struct ScanOrder {
  JobOrder job;
  /// By rule: the serialized rows that its `prepare` found.
  std::map<size_t, std::string> prepared;
  std::optional<WriteOrder> write;
  /// The keys' digests are dealt out to this many addresses, which follow those of the writers. A
  /// piece's tag is the index of its rule.
  int key_hands = 0;

  int first_hand() const { return write ? write->accepted.write.lanes : 0; }
};
LAKEPACT_WIRE(ScanOrder, job, prepared, write, key_hands);

LAKEPACT_WIRE(cast::Advice, sightings);
LAKEPACT_WIRE(pipeline::Tallies::Picks, count, examples);
LAKEPACT_WIRE(pipeline::Tallies, rows_read, rows_quarantined, rules, undeclared, advice);
LAKEPACT_WIRE(cast::NumberMarks::Seen, comma, point, point_in_whole, has_fraction);
LAKEPACT_WIRE(pipeline::RowLocation, source, row);
LAKEPACT_WIRE(pipeline::RuleResult, name, status, value, unit, expected, asks, columns, reason,
              quarantines, examples, repeated_keys);
LAKEPACT_WIRE(pipeline::PassCounts, tallies, judged);
LAKEPACT_WIRE(transform::Flow::Counts, read, changes);
LAKEPACT_WIRE(pipeline::StepCounts, flow, early, set_aside, advice);
LAKEPACT_WIRE(pipeline::JobCounts, pass, steps, samples, marks);
LAKEPACT_WIRE(pipeline::Sample, location, errors, values);
LAKEPACT_WIRE(pipeline::Sampler::Kept, columns, by_rule, rows);
LAKEPACT_WIRE(pipeline::PartitionCount, name, digest, accepted, rejected, inputs);

/// Holds no value of a masked column.
struct ScanResult {
  pipeline::JobCounts counts;
  source::ReaderNotes notes;
  /// `Plan::rejected`, serialized.
  std::string rejected_rows;

  uint64_t rejections = 0;
  table::WrittenFiles accepted;
  table::WrittenFiles rejected;
  /// For an overwrite.
  pipeline::PartitionCounts partitions;
};
LAKEPACT_WIRE(ScanResult, counts, notes, rejected_rows, rejections, accepted, rejected, partitions);

extern const Step<ScanOrder, Share, ScanResult> kScan;

}  // namespace lakepact::distributed
