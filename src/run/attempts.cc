#include "run/attempts.h"

#include <algorithm>
#include <string>
#include <vector>

#include "lake/journal/attempt_log.h"
#include "run/pass/recorded_run.h"
#include "sinks/all/connectors.h"
#include "support/io/cleanup.h"

namespace lakepact::app {
namespace {

using pipeline::RunState;

// A message may quote a value, or an address with a secret, so only the codes are kept.
std::vector<std::string> CodesOfErrors(const pipeline::Report& report,
                                       const Diagnostics& findings) {
  std::vector<std::string> names;
  const auto add = [&](const Diagnostic& error) {
    if (!std::ranges::contains(names, error.code.name)) names.emplace_back(error.code.name);
  };
  if (report.failure) add(*report.failure);
  for (const Diagnostic& finding : findings.all()) {
    if (finding.severity == Severity::kError) add(finding);
  }
  return names;
}

RunState StateOfAttempt(const pipeline::Report& report) {
  if (report.failure) return RunState::kFailed;
  return report.passed ? RunState::kIdle : RunState::kBlocked;
}

// An idle run is news only after one that went wrong.
bool EndsTrouble(const table::AttemptLog& log) {
  const std::vector<std::string> last = log.Newest(1);
  return !last.empty() && pipeline::ParseAttempt(last.front()).state != RunState::kIdle;
}

// A drop or a rename that has stopped the run must leave nothing under the old name.
bool HasLostItsTable(FileSystem& fs, const Plan& plan) {
  return plan.stored->memory().exists && !sink::Inspect(fs, plan.target)->memory().exists;
}

}  // namespace

void RecordAttempt(FileSystem& fs, const Plan* plan, const pipeline::Report& report,
                   const Diagnostics& findings) {
  if (report.committed || (report.failure && report.failure->code == codes::kCancelled)) return;
  if (plan != nullptr ? !plan->target.is_table() : report.table_root.empty()) return;
  io::BestEffort([&] {
    const table::AttemptLog log(fs, plan != nullptr ? plan->target.Root() : report.table_root);
    const RunState state = StateOfAttempt(report);
    if (state == RunState::kIdle && !EndsTrouble(log)) return;
    if (plan != nullptr && HasLostItsTable(fs, *plan)) return;
    log.Add(report.started_ms + report.duration_ms,
            pipeline::SerializeAttempt(report, state, CodesOfErrors(report, findings)));
  });
}

}  // namespace lakepact::app
