#include "front/reports/report_text.h"

#include <fmt/format.h>
#include <algorithm>

#include "front/reports/forecast_words.h"
#include "front/reports/report_words.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

std::string RuleLines(const std::vector<RuleResult>& rules) {
  const auto is_shown = [](const RuleResult& rule) {
    return rule.status != Status::kPassed || !rule.reason.empty();
  };
  size_t width = 0;
  for (const RuleResult& rule : rules) {
    if (is_shown(rule)) width = std::max(width, std::min<size_t>(rule.name.size(), 40));
  }
  std::string text;
  for (const RuleResult& rule : rules) {
    if (!is_shown(rule)) continue;
    text += Printable(
        fmt::format("  {:<8}{:<{}}  {}", StatusName(rule.status), rule.name, width, Detail(rule)));
    text += '\n';
  }
  return text;
}

std::string RowCounts(const Outcome& outcome, bool stored) {
  const auto if_any = [](int64_t count, std::string_view what) {
    return count == 0 ? "" : fmt::format(", {} {}", Grouped(count), what);
  };
  return fmt::format("{} read{}{}, {} accepted, {} {}", Grouped(outcome.rows_read),
                     if_any(outcome.rows_added, "added"), if_any(outcome.rows_removed, "removed"),
                     Grouped(outcome.rows_accepted), Grouped(outcome.rows_quarantined),
                     stored ? "quarantined" : "to quarantine");
}

}  // namespace

// The partitions that lose the most come first, since only a few are shown.
std::string RenderText(std::vector<ReplacedPartition> partitions) {
  constexpr size_t kShown = 20;
  const size_t more = partitions.size() - std::min(partitions.size(), kShown);
  if (more > 0) {
    std::ranges::stable_sort(partitions, {}, [](const ReplacedPartition& partition) {
      return partition.rows_after - partition.rows_before;
    });
    partitions.resize(kShown);
  }
  std::string text;
  for (const ReplacedPartition& partition : partitions) {
    text += fmt::format("{:<12}{}{}{} row{} before, {} after\n", text.empty() ? "Overwrite" : "",
                        Printable(partition.name), partition.name.empty() ? "" : ": ",
                        Grouped(partition.rows_before), partition.rows_before == 1 ? "" : "s",
                        Grouped(partition.rows_after));
  }
  if (more > 0)
    text += fmt::format("{:<12}and {} more, which --format json lists\n", "",
                        Grouped(static_cast<int64_t>(more)));
  return text;
}

std::string RenderText(const Report& report, bool name_asset) {
  const Outcome& outcome = report.outcome;
  const bool stored = report.passed && !report.table.empty() && !report.forecast;
  std::string text;
  const auto line = [&](std::string_view label, std::string_view value) {
    text += fmt::format("{:<12}{}\n", label, Printable(value));
  };
  line("Contract", Trim(report.contract + " " + report.contract_version));
  if (name_asset) line("Asset", report.asset);
  if (!report.checked_table.empty()) line("Table", report.checked_table);
  if (report.forecast) {
    for (const auto& [label, value] : DescribeReads(*report.forecast)) line(label, value);
  }
  if (!report.forecast || !outcome.rules.empty()) line("Rows", RowCounts(outcome, stored));
  if (report.rows_superseded > 0) {
    line("Superseded", fmt::format("{} of the accepted rows, left out because a later run has "
                                   "written their key or partition",
                                   Grouped(report.rows_superseded)));
  }
  if (!report.forecast || !outcome.rules.empty()) line("Rules", RuleCounts(outcome.rules));
  std::vector<RuleResult> rules = outcome.rules;
  // The name of a table's data file would tell a reader nothing.
  if (!report.checked_table.empty()) {
    for (RuleResult& rule : rules) rule.examples.clear();
  }
  text += RuleLines(rules);
  if (!outcome.masks.empty()) line("Masks", MaskList(outcome.masks));
  if (report.forecast) {
    for (const auto& [label, value] : DescribeWrites(*report.forecast)) line(label, value);
  }
  text += RenderText(report.partitions);
  line("Took", Cost(report));
  line("Result", Result(report));
  if (stored) line("Run", report.run_id);
  if (report.view_metadata) line("Iceberg", *report.view_metadata);
  if (stored && outcome.rows_quarantined > 0) {
    line("Quarantine",
         report.quarantine.empty() ? report.table + "_quarantine" : report.quarantine);
  }
  return text;
}

}  // namespace lakepact::pipeline
