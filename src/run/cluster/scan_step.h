#pragma once

// The pass over one share of the rows: checks, masks and writes them.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/cluster/cluster_writers.h"
#include "run/cluster/job_order.h"
#include "run/pass/dispatch.h"
#include "schemas/table/wire.h"
#include "support/tasks/step.h"

namespace lakepact::distributed {

LAKEPACT_WIRE(pipeline::PartitionPlan, has_all_files, reread, rebuilt, vacated, replaced_in,
              brought_in, find_purged);
LAKEPACT_WIRE(pipeline::DispatchOrder, run_id, now, added_texts, schema, overwrite, partitions,
              hashes_to_note);

struct WriteOrder {
  pipeline::DispatchOrder dispatch;
  SinkOrder accepted;
  std::optional<SinkOrder> rejected;
};
LAKEPACT_WIRE(WriteOrder, dispatch, accepted, rejected);

struct ScanOrder {
  JobOrder job;
  /// By rule: the serialized rows that its `prepare` found.
  std::map<size_t, std::string> prepared;
  std::optional<WriteOrder> write;
  /// The keys' digests are dealt out to this many addresses, which follow those of the writers. A
  /// piece's tag is the index of its rule.
  int key_hands = 0;
  /// There is one task, which also judges the rules that concern the whole input.
  bool takes_all_rows = false;

  int first_hand() const { return write ? write->accepted.write.lanes : 0; }
};
LAKEPACT_WIRE(ScanOrder, job, prepared, write, key_hands, takes_all_rows);

LAKEPACT_WIRE(cast::Advice, sightings);
LAKEPACT_WIRE(pipeline::Tallies::Picks, count, examples);
LAKEPACT_WIRE(pipeline::Tallies, rows_read, rows_quarantined, rules, undeclared, advice);
LAKEPACT_WIRE(cast::NumberMarks::Seen, comma, point, point_in_whole, has_fraction,
              has_commas_in_text);
LAKEPACT_WIRE(pipeline::RowLocation, source, row);
LAKEPACT_WIRE(pipeline::RuleResult, name, status, value, unit, expected, asks, columns, reason,
              quarantines, examples, repeated_keys, may_pass_with_more);
LAKEPACT_WIRE(pipeline::PassCounts, tallies, judged);
LAKEPACT_WIRE(transform::Flow::Counts, read, changes);
LAKEPACT_WIRE(pipeline::StepCounts, flow, early, set_aside, advice);
LAKEPACT_WIRE(pipeline::JobCounts, pass, steps, samples, marks);
LAKEPACT_WIRE(pipeline::Sample, location, errors, values);
LAKEPACT_WIRE(pipeline::Sampler::Kept, columns, by_rule, rows);
LAKEPACT_WIRE(pipeline::PartitionCount, name, digest, accepted, rejected, inputs);
LAKEPACT_WIRE(pipeline::LeftOutRows, superseded, purged, accepted_elsewhere, rejected_elsewhere);
LAKEPACT_WIRE(pipeline::NotedHashes, salted, unsalted);
LAKEPACT_WIRE(pipeline::Dispatched, rejections, partitions, left_out, hashes);

/// Holds no value of a masked column.
struct ScanResult {
  pipeline::JobCounts counts;
  source::ReaderNotes notes;
  /// `Plan::rejected`, serialized.
  std::string rejected_rows;

  pipeline::Dispatched rows;
  TaskFiles accepted;
  TaskFiles rejected;
};
LAKEPACT_WIRE(ScanResult, counts, notes, rejected_rows, rows, accepted, rejected);

extern const Step<ScanOrder, Share, ScanResult> kScan;

}  // namespace lakepact::distributed
