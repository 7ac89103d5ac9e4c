#include "front/reports/report_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>

#include "support/base/calendar.h"
#include "support/base/number.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::pipeline {
namespace {

// On one line, whatever the contract held.
std::string Flat(std::string_view text) {
  std::string line;
  for (const std::string_view piece : Split(text, '\n')) {
    if (!Trim(piece).empty()) line.append(line.empty() ? "" : " ").append(Trim(piece));
  }
  return line;
}

std::string Clauses(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : "; ") + second;
}

std::string ByteCount(int64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1024;
  std::string_view units = "KMG";
  while (size >= 1024 && units.size() > 1) {
    size /= 1024;
    units.remove_prefix(1);
  }
  return fmt::format("{:.1f} {}iB", size, units.front());
}

std::string Asks(const RuleResult& rule) {
  if (!rule.asks.empty()) return Flat(rule.asks);
  return rule.expected.empty() ? "" : "must be " + Flat(rule.expected);
}

std::string Foreseen(const Report& report, const Forecast& forecast) {
  const std::string where = report.table.empty() ? "" : " to " + report.table;
  if (!forecast.target) {
    return report.already_committed ? "already committed" + where : "would commit nothing" + where;
  }
  const std::optional<int64_t>& snapshot = forecast.target->snapshot_id;
  return "would commit" + where + (snapshot ? fmt::format(" as snapshot {}", *snapshot) : "");
}

}  // namespace

std::string Grouped(int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string Measured(const RuleResult& rule) {
  if (!rule.value) return "";
  if (const auto share = Number::Parse(*rule.value); share && rule.unit == "percent") {
    return fmt::format("{:.6g}%", share->ToDouble());
  }
  if (const auto count = ParseInt64(*rule.value); count && rule.unit == "rows") {
    return fmt::format("{} row{}", Grouped(*count), *count == 1 ? "" : "s");
  }
  return rule.unit.empty() ? *rule.value : *rule.value + " " + rule.unit;
}

std::string Demand(const RuleResult& rule) {
  return rule.status == Status::kSkipped ? rule.reason : Clauses(Asks(rule), rule.reason);
}

std::string Detail(const RuleResult& rule) {
  if (rule.status == Status::kSkipped) return rule.reason;
  std::string found = Measured(rule);
  if (!rule.examples.empty()) {
    found += fmt::format(" ({}{})", rule.examples.size() > 1 ? "first: " : "",
                         Place(rule.examples.front()));
  }
  return Clauses(found, Demand(rule));
}

std::string Place(const RowLocation& location) {
  return fmt::format("{} row {}", io::BaseName(location.source), location.row);
}

std::string RuleCounts(const std::vector<RuleResult>& rules) {
  std::vector<std::string> parts;
  for (const Status status : kStatuses) {
    const auto count = std::ranges::count(rules, status, &RuleResult::status);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, StatusName(status)));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string MaskList(const std::vector<AppliedMask>& masks) {
  std::string list;
  for (const AppliedMask& mask : masks) {
    list += fmt::format("{}{} ({})", list.empty() ? "" : ", ", mask.column, mask.strategy);
  }
  return list;
}

std::string Result(const Report& report) {
  if (report.forecast) return Foreseen(report, *report.forecast) + " (dry run)";
  if (report.table.empty()) return report.passed ? "passed" : "failed";
  if (!report.passed) return "nothing committed to " + report.table;
  const bool has_snapshot = report.snapshot_id.has_value();
  return fmt::format("{}committed to {}{}", report.already_committed ? "already " : "",
                     report.table,
                     has_snapshot ? fmt::format(" as snapshot {}", *report.snapshot_id) : "");
}

std::string StartTime(const Report& report) {
  return FormatTimestamp(report.started_ms, 1000) + "Z";
}

std::string Cost(const Report& report) {
  std::string start = FormatTimestamp(report.started_ms / 1000, 1);
  std::ranges::replace(start, 'T', ' ');
  std::string text =
      fmt::format("{:.2f} s from {} UTC", static_cast<double>(report.duration_ms) / 1000, start);
  if (report.bytes_read > 0) text += fmt::format(", {} read", ByteCount(report.bytes_read));
  if (report.bytes_written > 0)
    text += fmt::format(", {} written", ByteCount(report.bytes_written));
  return text;
}

std::string Markup(std::string_view text) {
  std::string result;
  for (const char c : Printable(text)) {
    if (std::string_view("&<>\"'").contains(c)) {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result;
}

}  // namespace lakepact::pipeline
