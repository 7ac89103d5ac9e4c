#pragma once

#include <memory>
#include <vector>

#include "lake/write/transaction.h"
#include "run/pass/dispatch.h"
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
  Dispatched rows;
  std::unique_ptr<table::Transaction> accepted;
  /// Null if its output has no sink.
  std::unique_ptr<table::Transaction> rejected;
};

/// Runs a job's pass, and the writers of its sinks: on threads, or as the tasks of a cluster.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Whether this process is to read no rows.
  virtual bool is_remote() const = 0;
  /// For the job's options. The executor must outlive the job.
  virtual ShareOptions ForJob() = 0;

  /// Call one of these two, once. The job and the sinks must outlive the result of `Write`, and so
  /// must the executor.
  virtual Outcome Check(const Job& job, Diagnostics& findings) = 0;
  virtual Written Write(const Job& job, const std::vector<AddedColumn>& added,
                        const DispatchOrder& order, const Output& accepted, const Output& rejected,
                        Diagnostics& findings) = 0;
};

}  // namespace lakepact::pipeline
