#pragma once

#include <functional>
#include <memory>

#include "run/notify/notifier.h"
#include "run/pass/job.h"
#include "run/plan/plan.h"

namespace lakepact::notify {

/// Gathers what one run does, for its request's notifier or for one of its own. It does nothing for
/// a dry run, or if nobody listens. The methods are called in this order, and any but the last may
/// be left out. All arguments of the constructor and of `Planned` must outlive it.
class WatchedRun {
 public:
  WatchedRun(const Document& contract, const app::RunRequest& request,
             const pipeline::Report& report);
  ~WatchedRun();

  void Planned(const app::Plan& plan);
  /// The run is about to read `source`.
  void Start(const source::Source& source);
  /// The job has run.
  void Describe(const pipeline::Job& job, const pipeline::FilledColumns& filled);
  /// The report is final.
  void End(Diagnostics& findings);

 private:
  /// Whatever `step` throws becomes a warning at the end.
  void Guard(const std::function<void()>& step);

  bool has_failed_ = false;
  std::unique_ptr<Notifier> own_;
  Notifier* notifier_ = nullptr;
  /// Null if there is nothing to do.
  std::unique_ptr<RunFacts> facts_;
};

}  // namespace lakepact::notify
