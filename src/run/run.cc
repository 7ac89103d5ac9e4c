#include "run/run.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "lake/write/trial_file_system.h"
#include "run/attempts.h"
#include "run/check_rows.h"
#include "run/executors.h"
#include "run/forecast.h"
#include "run/metrics/metrics.h"
#include "run/notify/watched_run.h"
#include "run/outputs.h"
#include "run/pass/cost.h"
#include "run/pass/threads.h"
#include "run/slice/context.h"
#include "run/slice/open_slice.h"
#include "support/base/ids.h"

namespace lakepact::app {

using pipeline::Report;

namespace {

class OnThreads final : public Executors {
 public:
  std::unique_ptr<pipeline::Executor> Begin(const Plan& /*plan*/, const Slice& /*slice*/) override {
    return std::make_unique<pipeline::Threads>();
  }
};

source::Taken TakenBy(const Report& report) {
  if (!report.committed && !report.already_committed) return source::Taken::kNothing;
  // The outcome of a racing run that committed the same input may not be known.
  const bool is_clean = report.committed && report.outcome.rows_quarantined == 0;
  return is_clean ? source::Taken::kAccepted : source::Taken::kSomeQuarantined;
}

void RunOnce(FileSystem& fs, Executors& executors, const Plan& plan, SliceNotes& notes,
             notify::WatchedRun& watch, Report& report, Diagnostics& findings) {
  const Slice slice = OpenSlice(fs, plan, notes, report, findings,
                                [&](auto& source) { executors.Adopt(plan, source); });
  if (report.forecast) ForeseeReads(fs, plan, slice, *report.forecast);
  if (!slice.source) {
    report.idle = std::ranges::contains(findings.all(), codes::kNothingToLoad, &Diagnostic::code);
    JudgeIdleRun(plan, report, findings);
    return;
  }
  watch.Start(*slice.source);
  const auto executor = executors.Begin(plan, slice);
  const BoundJob bound(fs, plan, *slice.source, slice.traits, findings, executor->ForJob());
  if (!findings.has_errors()) {
    LoadOutputs(fs, *executor, plan, slice, bound, notes, report, findings);
    watch.Describe(bound.job(), bound.filled());
  }
  if (slice.acknowledge) slice.acknowledge(TakenBy(report), findings);
  // The real run would draw another id.
  if (report.forecast && slice.run_id.empty()) report.run_id.clear();
}

// After a throw, `report` holds what was known by then.
void RunPlan(FileSystem& fs, Executors& executors, const Plan& plan, notify::WatchedRun& watch,
             Report& report, Diagnostics& findings) {
  executors.Admit(plan, findings);
  if (findings.has_errors()) return;
  // Two are enough unless files change meanwhile, or a row's partition changes with each reading.
  constexpr int kAttempts = 4;
  const Report planned = report;
  const Diagnostics earlier = findings;
  SliceNotes notes;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    RunOnce(fs, executors, plan, notes, watch, report, findings);
    if (!std::exchange(notes.rebuild.is_due, false)) return;
    notes = {.rebuild = std::move(notes.rebuild)};
    report = planned;
    findings = earlier;
  }
  throw Error(codes::kConflict, "the partitions of the new files kept changing as they were read",
              "run again, or pass --load-mode full");
}

// Every run ends in `finish`, whether it commits, is blocked or throws.
Report PlanAndRun(FileSystem& fs, Executors& executors, const Document& contract,
                  const RunRequest& request, Diagnostics& findings) {
  Report report{.started_ms = NowMillis()};
  if (request.dry_run) report.forecast.emplace();
  std::optional<Plan> plan;
  notify::WatchedRun watch(contract, request, report);
  const auto finish = [&] {
    StopClock(report);
    if (request.dry_run) return;
    // People are told first, since the record may wait for a store that is down.
    watch.End(findings);
    RecordAttempt(fs, contract, request, plan ? &*plan : nullptr, report, findings);
    if (request.on_finish) request.on_finish(report, findings);
    if (request.metrics_file.empty()) return;
    metrics::Metrics figures(request.metrics_file);
    figures.Note(report, contract.name);
    figures.Save(findings);
  };
  try {
    plan = MakePlan(fs, contract, request, /*writes=*/true, report, findings);
    if (plan) {
      watch.Planned(*plan);
      RunPlan(fs, executors, *plan, watch, report, findings);
    }
  } catch (const Error& error) {
    report.failure = error.diagnostic();
    finish();
    throw;
  } catch (const std::exception& error) {
    report.failure = Diagnostic{.code = codes::kInternal, .message = error.what()};
    finish();
    throw;
  }
  finish();
  return report;
}

void PlanAndCheck(FileSystem& fs, Executors& executors, const Document& contract,
                  const CheckRequest& request, Report& report, Diagnostics& findings) {
  const std::optional<Plan> plan =
      MakePlan(fs, contract, {.check = request}, /*writes=*/false, report, findings);
  if (plan) executors.Admit(*plan, findings);
  if (!plan || findings.has_errors()) return;
  Slice slice = OpenForCheck(fs, *plan, findings);
  if (!slice.source) return;
  if (plan->layout) slice.traits.text = {};
  executors.Adopt(*plan, slice.source);
  CheckRows(fs, executors, *plan, slice, report, findings);
  if (!report.outcome.rules.empty())
    report.bytes_read = pipeline::StoredSize(slice.source->inputs());
}

}  // namespace

Report Check(FileSystem& fs, Executors& executors, const Document& contract,
             const CheckRequest& request, Diagnostics& findings) {
  Report report{.started_ms = NowMillis()};
  PlanAndCheck(fs, executors, contract, request, report, findings);
  StopClock(report);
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
