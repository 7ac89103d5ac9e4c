#pragma once

#include <cstdint>
#include <memory>

#include "lake/write/transaction.h"
#include "run/pass/load.h"
#include "run/pass/partition_tally.h"
#include "sinks/history.h"
#include "sinks/sink.h"

namespace lakepact::pipeline {

/// One of the two places that a run writes to.
struct Output {
  /// Null for a quarantine that has the run's rows already.
  sink::Sink* sink = nullptr;
  table::WriteOptions options;
  sink::History history;
};

/// A job that has run, with its rows yet to be committed.
struct Written {
  Outcome outcome;
  /// As `RowSink::rejections`.
  uint64_t rejections = 0;
  std::unique_ptr<table::Transaction> accepted;
  /// Null if its output has no sink.
  std::unique_ptr<table::Transaction> rejected;
  /// For an overwrite.
  PartitionCounts partitions;
  /// The accepted rows that were left out, since a later run has replaced their partition.
  int64_t rows_superseded = 0;
};

/// Runs a job's pass, and the writers of its sinks: on threads, or as the tasks of a cluster.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Call it once. The sinks must outlive the result, and so must a cluster's executor.
  virtual Written Write(const LoadOptions& load, const Output& accepted, const Output& rejected,
                        Diagnostics& findings) = 0;
};

}  // namespace lakepact::pipeline
