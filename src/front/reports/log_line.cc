#include "front/reports/log_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "support/base/calendar.h"
#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

int64_t EndMillis(const Report& report) { return report.started_ms + report.duration_ms; }

std::string LogTime(const Report& report) {
  const int64_t end = EndMillis(report);
  return fmt::format("{}.{:03}Z", FormatTimestamp(end / 1000, 1), end % 1000);
}

int64_t LagMillis(const Report& report) {
  if (report.input_since_ms == 0) return 0;
  return std::max<int64_t>(EndMillis(report) - report.input_since_ms, 0);
}

std::vector<std::string> NamesOfRules(const Report& report, Status status) {
  std::vector<std::string> names;
  for (const RuleResult& rule : report.outcome.rules) {
    if (rule.status == status) names.push_back(rule.name);
  }
  return names;
}

}  // namespace

std::string RenderLogText(const Report& report) {
  const Outcome& outcome = report.outcome;
  std::string line = fmt::format(
      "{} {} {}: {} read, {} accepted, {} quarantined, took {:.2f} s, lag {:.1f} s",
      LogTime(report), report.table.empty() ? report.contract : report.table,
      report.committed ? fmt::format("snapshot {}", report.snapshot_id.value_or(0)) : "blocked",
      Counted(outcome.rows_read, "row"), outcome.rows_accepted, outcome.rows_quarantined,
      static_cast<double>(report.duration_ms) / 1000,
      static_cast<double>(LagMillis(report)) / 1000);
  for (const Status status : {Status::kFailed, Status::kWarned}) {
    const std::vector<std::string> names = NamesOfRules(report, status);
    if (!names.empty()) line += fmt::format("; {} {}", StatusName(status), fmt::join(names, ", "));
  }
  if (report.publishing_failed) line += "; not published";
  return Printable(line) + "\n";
}

std::string RenderLogJson(const Report& report) {
  const Outcome& outcome = report.outcome;
  const Json line = {{"time", LogTime(report)},
                     {"contract", report.contract},
                     {"asset", report.asset},
                     {"table", report.table},
                     {"run_id", report.run_id},
                     {"committed", report.committed},
                     {"published", report.published},
                     {"snapshot_id", report.snapshot_id ? Json(*report.snapshot_id) : Json()},
                     {"rows_read", outcome.rows_read},
                     {"rows_accepted", outcome.rows_accepted},
                     {"rows_quarantined", outcome.rows_quarantined},
                     {"bytes_read", report.bytes_read},
                     {"bytes_written", report.bytes_written},
                     {"duration_ms", report.duration_ms},
                     {"lag_ms", LagMillis(report)},
                     {"failed_rules", NamesOfRules(report, Status::kFailed)},
                     {"warned_rules", NamesOfRules(report, Status::kWarned)}};
  return JsonText(line) + "\n";
}

}  // namespace lakepact::pipeline
