#include "run/pass/threads.h"

#include <utility>

#include "run/pass/partition_gate.h"
#include "run/pass/row_sink.h"
#include "sinks/all/connectors.h"

namespace lakepact::pipeline {
namespace {

std::unique_ptr<table::Write> BeginOnThreads(const Output& output) {
  if (output.sink == nullptr) return nullptr;
  return table::Write::Begin(
      sink::NewCommitter(*output.sink, output.history, output.options, /*max_lanes=*/1),
      output.options);
}

RowSink::Output Into(table::Write* write) {
  if (write == nullptr) return nullptr;
  return std::bind_front(&table::Write::Add, write);
}

}  // namespace

Written Threads::Write(const LoadOptions& load, const Output& accepted, const Output& rejected,
                       Diagnostics& findings) {
  std::unique_ptr<table::Write> good_rows = BeginOnThreads(accepted);
  std::unique_ptr<table::Write> bad_rows = BeginOnThreads(rejected);
  Written written;
  const std::vector<AddedColumn>& added = load.filled.added;
  const sink::Moment now = sink::Now();
  const auto new_sink = [&](RowSink::Output good, RowSink::Output bad) {
    return RowSink(job_, added, load.run.id, now, std::move(good), std::move(bad));
  };
  const table::Schema& schema = accepted.sink->schema();
  PartitionGate gate({job_, schema, added, load.run.id, now}, schema, load.partitions);
  if (load.partitions.leaves_rows_out()) {
    RowSink good = new_sink(Into(good_rows.get()), nullptr);
    RowSink bad = new_sink([](const auto&, const auto&) {}, Into(bad_rows.get()));
    const auto consume = [&](const cast::Batch& batch, const Verdict& verdict) {
      secrets_.Note(job_.source().fields(), batch);
      const PartitionGate::Verdicts verdicts = gate.Filter(batch, verdict);
      good.Add(batch, verdicts.for_table);
      if (!verdicts.for_quarantine.rejected.empty()) bad.Add(batch, verdicts.for_quarantine);
    };
    written.outcome = job_.Execute(consume, findings);
    written.rejections = bad.rejections();
    gate.Correct(written.outcome);
    written.rows_superseded = gate.rows_superseded();
  } else {
    RowSink sink = new_sink(Into(good_rows.get()), Into(bad_rows.get()));
    const auto consume = [&](const cast::Batch& batch, const Verdict& verdict) {
      secrets_.Note(job_.source().fields(), batch);
      if (load.overwrite) gate.Count(batch, verdict);
      sink.Add(batch, verdict);
    };
    written.outcome = job_.Execute(consume, findings);
    written.rejections = sink.rejections();
  }
  written.partitions = gate.counts();
  written.accepted = std::move(good_rows);
  written.rejected = std::move(bad_rows);
  return written;
}

}  // namespace lakepact::pipeline
