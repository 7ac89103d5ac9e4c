#include "run/plan/run.h"

#include <utility>

#include "run/plan/inputs.h"
#include "run/plan/intake.h"
#include "run/plan/outputs.h"
#include "run/plan/with_job.h"

namespace lakepact::app {

using pipeline::Report;

namespace {

Report RunOnce(FileSystem& fs, const Document& contract, const RunRequest& request,
               IntakeNotes& notes, Diagnostics& findings) {
  RunRequest run = request;
  const auto open = [&](const auto& model, const auto& asset, const CheckRequest&, Report& report) {
    return OpenIntake(fs, model, asset, contract, run, notes, report, findings);
  };
  const auto load = [&](const pipeline::Job& job, const WritePlan& plan, source::Source& source,
                        Report& report) {
    LoadOutputs(fs, job, plan, source, run, notes, report, findings);
  };
  return WithJob(fs, contract, request.check, &run, findings, open, load);
}

}  // namespace

Report Check(FileSystem& fs, const Document& contract, const CheckRequest& request,
             Diagnostics& findings) {
  const auto open = [&](const auto& model, const auto& asset, const CheckRequest& own, Report&) {
    return OpenInput(fs, model, asset, contract.name, own, /*run=*/nullptr, findings);
  };
  const auto check = [&](const pipeline::Job& job, const WritePlan&, source::Source&,
                         Report& report) {
    ConcludeCheck(job.Execute(nullptr, findings), findings, report);
  };
  return WithJob(fs, contract, request, /*run=*/nullptr, findings, open, check);
}

Report Run(FileSystem& fs, const Document& contract, const RunRequest& request,
           Diagnostics& findings) {
  // Two are enough unless files change meanwhile, or a row's partition changes with each reading.
  constexpr int kAttempts = 4;
  const Diagnostics earlier = findings;
  IntakeNotes notes;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    Report report = RunOnce(fs, contract, request, notes, findings);
    if (!std::exchange(notes.rebuild.is_due, false)) return report;
    notes = {.rebuild = std::move(notes.rebuild)};
    findings = earlier;
  }
  throw Error(codes::kConflict, "the partitions of the new files kept changing as they were read",
              "run again, or pass --load-mode full");
}

}  // namespace lakepact::app
