#pragma once

// `check` and `run` for a caller that chooses where the rows are read and written.

#include <memory>

#include "run/pass/executor.h"
#include "run/plan/plan.h"
#include "run/slice/slice.h"

namespace lakepact::app {

/// Gives each slice of a run its executor. The methods are called in this order, and the last two
/// again if the run has to begin again.
class Executors {
 public:
  virtual ~Executors() = default;

  /// Adds an error for each part of the plan that they cannot carry out.
  virtual void Admit(const Plan& /*plan*/, Diagnostics& /*findings*/) {}
  /// Sees the source before its fingerprint is taken, and may replace it.
  virtual void Adopt(const Plan& /*plan*/, std::unique_ptr<source::Source>& /*source*/) {}
  /// The plan and the slice outlive the result.
  virtual std::unique_ptr<pipeline::Executor> Begin(const Plan& plan, const Slice& slice) = 0;
};

pipeline::Report Check(FileSystem& fs, Executors& executors, const Document& contract,
                       const CheckRequest& request, Diagnostics& findings);
pipeline::Report Run(FileSystem& fs, Executors& executors, const Document& contract,
                     const RunRequest& request, Diagnostics& findings);

}  // namespace lakepact::app
