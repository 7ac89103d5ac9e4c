#include "run/attempts.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "contract/assets.h"
#include "lake/journal/attempt_log.h"
#include "run/pass/recorded_run.h"
#include "run/plan/destinations.h"
#include "run/plan/variables.h"
#include "schemas/table/table_ref.h"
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

// A contract with errors may still name its table, and otherwise the flag may.
std::optional<sink::Destination> TargetOfRefusedRun(FileSystem& fs, const Document& document,
                                                    const RunRequest& request) {
  Diagnostics told;
  std::optional<contract::Contract> read;
  io::BestEffort([&] { read = LoadContract(fs, document, request.check, told); });
  const contract::Asset* const asset = read && !read->assets.empty()
                                           ? contract::ChooseAsset(*read, request.check.asset, told)
                                           : nullptr;
  if (asset == nullptr) {
    if (request.table.empty()) return std::nullopt;
    return sink::TableAt(Locate({.name = request.table, .warehouse = request.check.warehouse}));
  }
  Diagnostics refusals;
  RefuseDestinations(*asset, request, refusals);
  if (refusals.has_errors()) return std::nullopt;
  return ChooseTarget(fs, request, *asset, document.name);
}

}  // namespace

void RecordAttempt(FileSystem& fs, const Document& document, const RunRequest& request,
                   const Plan* plan, const pipeline::Report& report, const Diagnostics& findings) {
  const auto failed_with = [&](Code code) {
    return report.failure && report.failure->code == code;
  };
  if (report.committed || failed_with(codes::kCancelled)) return;
  // The table could not be read, so trying to write there would only double the wait.
  if (plan == nullptr && failed_with(codes::kIo)) return;
  io::BestEffort([&] {
    const std::optional<sink::Destination> target =
        plan != nullptr ? plan->target : TargetOfRefusedRun(fs, document, request);
    if (!target || !target->is_table()) return;
    const table::AttemptLog log(fs, target->Root());
    const RunState state = StateOfAttempt(report);
    if (state == RunState::kIdle && !EndsTrouble(log)) return;
    // A drop or a rename that has stopped the run must leave nothing under the old name.
    const bool is_first = plan != nullptr && !plan->stored->memory().exists;
    if (!is_first && !sink::Inspect(fs, *target)->memory().exists) return;
    log.Add(report.started_ms + report.duration_ms,
            pipeline::SerializeAttempt(report, state, CodesOfErrors(report, findings)));
  });
}

}  // namespace lakepact::app
