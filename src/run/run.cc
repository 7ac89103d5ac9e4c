#include "run/run.h"

#include <utility>

#include "lake/write/trial_file_system.h"
#include "run/check_rows.h"
#include "run/executors.h"
#include "run/forecast.h"
#include "run/outputs.h"
#include "run/pass/threads.h"
#include "run/slice/open_slice.h"

namespace lakepact::app {

using pipeline::Report;

namespace {

class OnThreads final : public Executors {
 public:
  std::unique_ptr<pipeline::Executor> Begin(const Plan& /*plan*/, const Slice& /*slice*/) override {
    return std::make_unique<pipeline::Threads>();
  }
};

Report RunOnce(FileSystem& fs, Executors& executors, const Plan& plan, Report report,
               SliceNotes& notes, Diagnostics& findings) {
  const Slice slice = OpenSlice(fs, plan, notes, report, findings,
                                [&](auto& source) { executors.Adopt(plan, source); });
  if (report.forecast) ForeseeReads(fs, plan, slice, *report.forecast);
  if (!slice.source) {
    JudgeIdleRun(plan, report, findings);
    return report;
  }
  const auto executor = executors.Begin(plan, slice);
  const BoundJob bound(fs, plan, *slice.source, slice.traits, findings, executor->ForJob());
  if (!findings.has_errors())
    LoadOutputs(fs, *executor, plan, slice, bound, notes, report, findings);
  // The real run would draw another id.
  if (report.forecast && slice.run_id.empty()) report.run_id.clear();
  return report;
}

Report PlanAndRun(FileSystem& fs, Executors& executors, const Document& contract,
                  const RunRequest& request, Diagnostics& findings) {
  Report planned;
  if (request.dry_run) planned.forecast.emplace();
  const std::optional<Plan> plan =
      MakePlan(fs, contract, request, /*writes=*/true, planned, findings);
  if (plan) executors.Admit(*plan, findings);
  if (!plan || findings.has_errors()) return planned;
  // Two are enough unless files change meanwhile, or a row's partition changes with each reading.
  constexpr int kAttempts = 4;
  const Diagnostics earlier = findings;
  SliceNotes notes;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Report report = RunOnce(fs, executors, *plan, planned, notes, findings);
    if (!std::exchange(notes.rebuild.is_due, false)) return report;
    notes = {.rebuild = std::move(notes.rebuild)};
    findings = earlier;
  }
  throw Error(codes::kConflict, "the partitions of the new files kept changing as they were read",
              "run again, or pass --load-mode full");
}

}  // namespace

Report Check(FileSystem& fs, Executors& executors, const Document& contract,
             const CheckRequest& request, Diagnostics& findings) {
  Report report;
  const std::optional<Plan> plan =
      MakePlan(fs, contract, {.check = request}, /*writes=*/false, report, findings);
  if (plan) executors.Admit(*plan, findings);
  if (!plan || findings.has_errors()) return report;
  Slice slice = OpenForCheck(fs, *plan, findings);
  if (!slice.source) return report;
  if (plan->layout) slice.traits.text = {};
  executors.Adopt(*plan, slice.source);
  CheckRows(fs, executors, *plan, slice, report, findings);
  return report;
}

Report Run(FileSystem& fs, Executors& executors, const Document& contract,
           const RunRequest& request, Diagnostics& findings) {
  if (!request.dry_run) return PlanAndRun(fs, executors, contract, request, findings);
  // Several assets share one trial, so that each finds the tables of those before it.
  table::TrialFileSystem trial(fs, /*pretends=*/true);
  Report report = PlanAndRun(fs.is_dry_run() ? fs : trial, executors, contract, request, findings);
  ForgetPretendedCommit(report);
  return report;
}

Report Check(FileSystem& fs, const Document& contract, const CheckRequest& request,
             Diagnostics& findings) {
  OnThreads threads;
  return Check(fs, threads, contract, request, findings);
}

Report Run(FileSystem& fs, const Document& contract, const RunRequest& request,
           Diagnostics& findings) {
  OnThreads threads;
  return Run(fs, threads, contract, request, findings);
}

}  // namespace lakepact::app
