#include "run/notify/trouble.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <span>

namespace lakepact::notify {
namespace {

std::string SubjectOf(const RunFacts& run) {
  if (run.plan != nullptr) return run.plan->target.Name();
  return run.requested_table.empty() ? JobName(run) : run.requested_table;
}

void AddList(std::string_view label, std::span<const std::string> names,
             std::vector<std::string>& lines) {
  constexpr size_t kShown = 10;
  if (names.empty()) return;
  const size_t shown = std::min(names.size(), kShown);
  lines.push_back(fmt::format("{}: {}", label, fmt::join(names.first(shown), ", ")));
  if (shown < names.size()) lines.back() += fmt::format(" and {} more", names.size() - shown);
}

}  // namespace

std::vector<std::string> MissedServiceLevels(const pipeline::Outcome& outcome) {
  std::vector<std::string> names;
  for (const pipeline::RuleResult& rule : outcome.rules) {
    const bool is_missed =
        rule.status == pipeline::Status::kFailed || rule.status == pipeline::Status::kWarned;
    if (is_missed && rule.name.starts_with("sla:")) names.push_back(rule.name);
  }
  return names;
}

std::vector<std::string> DescribeTrouble(const RunFacts& run) {
  const pipeline::Report& report = run.report;
  const pipeline::Outcome& outcome = report.outcome;
  // A run that finds its rows committed repeats the earlier run's rules, which have been told.
  const std::vector<std::string> missed =
      report.already_committed ? std::vector<std::string>() : MissedServiceLevels(outcome);
  if (report.passed && !report.failure && missed.empty()) return {};
  std::string_view what = "missed a service level";
  if (!report.passed && (!report.idle || missed.empty())) what = "was blocked";
  if (report.failure) what = "could not run";
  std::vector<std::string> lines = {fmt::format("The load of {} {}", SubjectOf(run), what)};
  AddList("Missed", missed, lines);
  std::vector<std::string> failed;
  for (const pipeline::RuleResult& rule : outcome.rules) {
    if (rule.status == pipeline::Status::kFailed && !std::ranges::contains(missed, rule.name))
      failed.push_back(rule.name);
  }
  AddList("Failed rules", failed, lines);
  AddList("Errors", run.errors, lines);
  if (report.idle) lines.emplace_back("The source has nothing new");
  if (outcome.rows_read > 0) {
    lines.push_back(fmt::format("Rows: {} read, {} rejected, {}", outcome.rows_read,
                                outcome.rows_quarantined,
                                report.committed ? "committed" : "not committed"));
  }
  if (!report.run_id.empty()) lines.push_back("Run: " + report.run_id);
  return lines;
}

}  // namespace lakepact::notify
