#include "run/plan/run.h"

#include <utility>

#include "run/outputs.h"
#include "run/slice/open_slice.h"

namespace lakepact::app {

using pipeline::Report;

namespace {

Report RunOnce(FileSystem& fs, const Plan& plan, Report report, SliceNotes& notes,
               Diagnostics& findings) {
  const Slice slice = OpenSlice(fs, plan, notes, report, findings);
  if (!slice.source) {
    JudgeIdleRun(plan, report, findings);
    return report;
  }
  const BoundJob bound(fs, plan, *slice.source, slice.traits, findings);
  if (!findings.has_errors()) LoadOutputs(fs, plan, slice, bound, notes, report, findings);
  return report;
}

}  // namespace

Report Check(FileSystem& fs, const Document& contract, const CheckRequest& request,
             Diagnostics& findings) {
  Report report;
  const std::optional<Plan> plan =
      MakePlan(fs, contract, {.check = request}, /*writes=*/false, report, findings);
  if (!plan) return report;
  const Slice slice = OpenForCheck(fs, *plan, findings);
  if (!slice.source) return report;
  const BoundJob bound(fs, *plan, *slice.source, slice.traits, findings);
  if (!findings.has_errors())
    ConcludeCheck(bound.job().Execute(nullptr, findings), findings, report);
  return report;
}

Report Run(FileSystem& fs, const Document& contract, const RunRequest& request,
           Diagnostics& findings) {
  Report planned;
  const std::optional<Plan> plan =
      MakePlan(fs, contract, request, /*writes=*/true, planned, findings);
  if (!plan) return planned;
  // Two are enough unless files change meanwhile, or a row's partition changes with each reading.
  constexpr int kAttempts = 4;
  const Diagnostics earlier = findings;
  SliceNotes notes;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Report report = RunOnce(fs, *plan, planned, notes, findings);
    if (!std::exchange(notes.rebuild.is_due, false)) return report;
    notes = {.rebuild = std::move(notes.rebuild)};
    findings = earlier;
  }
  throw Error(codes::kConflict, "the partitions of the new files kept changing as they were read",
              "run again, or pass --load-mode full");
}

}  // namespace lakepact::app
