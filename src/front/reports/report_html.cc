#include "front/reports/report_html.h"

#include <fmt/format.h>
#include <algorithm>
#include <functional>
#include <ranges>

#include "front/reports/forecast_words.h"
#include "front/reports/report_style.h"
#include "front/reports/report_words.h"
#include "support/base/calendar.h"
#include "support/base/number.h"
#include "support/base/text.h"

// Every function here returns HTML, and passes a user's text through `Markup`.

namespace lakepact::pipeline {
namespace {

int64_t RowsJudged(const Outcome& outcome) {
  return outcome.rows_accepted + outcome.rows_quarantined;
}

double Percent(double part, double whole) {
  return whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0;
}

double ShareOf(int64_t rows, const Outcome& outcome) {
  return Percent(static_cast<double>(rows), static_cast<double>(RowsJudged(outcome)));
}

// Never rounded to none or to all.
std::string PercentText(double percent) {
  if (percent > 0 && percent < 0.01) return "&lt;0.01%";
  if (percent < 100 && percent > 99.9) return "&gt;99.9%";
  return fmt::format("{:.3g}%", percent);
}

std::string Tag(Status status, std::string_view text) {
  return fmt::format(R"(<span class="tag {}">{}</span>)", StatusName(status), Markup(text));
}

std::string Section(std::string_view title, std::string_view lead, std::string_view body) {
  return fmt::format("<section><h2>{}</h2><p class=\"dim\">{}</p>\n{}</section>\n", title, lead,
                     body);
}

std::string Table(std::string_view kind, std::string_view label,
                  std::span<const std::string_view> headings, std::string_view rows) {
  std::string head;
  for (const std::string_view heading : headings) {
    head += fmt::format(R"(<th scope="col">{}</th>)", Markup(heading));
  }
  return fmt::format(R"(<div class="scroll" tabindex="0" role="group" aria-label="{}">)"
                     "<table class=\"{}\"><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table>"
                     "</div>\n",
                     label, kind, head, rows);
}

bool Has(const Report& report, Status status) {
  return std::ranges::contains(report.outcome.rules, status, &RuleResult::status);
}

std::string VerdictHtml(const Report& report) {
  const Outcome& outcome = report.outcome;
  const bool is_run = !report.table.empty();
  const bool is_clean =
      !Has(report, Status::kFailed) && !Has(report, Status::kWarned) && !report.publishing_failed;
  const Status status = is_clean ? Status::kPassed : Status::kWarned;
  std::string title = is_run ? "Loaded" : "Passed";
  if (report.forecast) title = "Would be loaded";
  if (report.forecast && !report.forecast->target) {
    title = "Nothing would be loaded";
  } else if (!report.passed) {
    title = is_run ? "Nothing was loaded" : "Failed";
  } else if (outcome.rows_quarantined > 0) {
    title += fmt::format(", except for {} row{}", Grouped(outcome.rows_quarantined),
                         outcome.rows_quarantined == 1 ? "" : "s");
  } else if (!is_clean) {
    title += ", with warnings";
  }
  std::string detail = is_run ? Result(report) + "." : "a check only: nothing was written.";
  if (outcome.rules.empty()) detail = "no row was checked.";
  detail.replace(0, 1, AsciiUpper(detail.substr(0, 1)));
  return fmt::format("<p class=\"verdict {}\"><strong>{}</strong> {}</p>\n",
                     StatusName(report.passed ? status : Status::kFailed), title, Markup(detail));
}

std::string Tiles(const Report& report) {
  const Outcome& outcome = report.outcome;
  std::string html;
  const auto tile = [&](std::string_view label, int64_t rows, bool with_share) {
    html += fmt::format("<div><dt>{}</dt><dd>{} <small>{}</small></dd></div>", label, Grouped(rows),
                        with_share ? PercentText(ShareOf(rows, outcome)) : "");
  };
  const bool stored = report.passed && !report.table.empty() && !report.forecast;
  tile("Rows read", outcome.rows_read, false);
  if (outcome.rows_added > 0) tile("Added by transformations", outcome.rows_added, false);
  if (outcome.rows_removed > 0) tile("Removed by transformations", outcome.rows_removed, false);
  tile("Accepted", outcome.rows_accepted, true);
  tile(stored ? "Quarantined" : "Rejected", outcome.rows_quarantined, true);
  if (report.rows_superseded > 0) tile("Superseded by later runs", report.rows_superseded, true);
  return fmt::format("<dl class=\"tiles\">{}</dl>\n", html);
}

std::string ForecastHtml(const Report& report) {
  if (!report.forecast || report.forecast->strategy.empty()) return "";
  std::vector<ForecastLine> lines = DescribeReads(*report.forecast);
  lines.append_range(DescribeWrites(*report.forecast));
  std::string rows;
  for (const auto& [label, text] : lines) {
    rows += fmt::format("<tr><th scope=\"row\">{}</th><td>{}</td></tr>\n", label, Markup(text));
  }
  constexpr std::string_view kHeadings[] = {"Step", "What"};
  return Section("Dry run", "What the run would do", Table("data", "Dry run", kHeadings, rows));
}

std::string Partitions(const Report& report) {
  if (report.partitions.empty()) return "";
  std::string rows;
  for (const ReplacedPartition& partition : report.partitions) {
    rows += fmt::format("<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td><td>{}</td></tr>\n",
                        partition.name.empty() ? "The whole table" : Markup(partition.name),
                        Grouped(partition.rows_before), Grouped(partition.rows_after),
                        Grouped(partition.rows_quarantined));
  }
  constexpr std::string_view kHeadings[] = {"Partition", "Rows before", "Rows after", "Rejected"};
  return Section("Overwrite",
                 report.passed && !report.forecast ? "What the run replaced"
                                                   : "What the run would have replaced",
                 Table("data", "Overwrite", kHeadings, rows));
}

// A rule that counts rows shows their share. Any other has a hatched bar in its status's colour.
std::string Bar(const RuleResult& rule, const Outcome& outcome) {
  const std::optional<Number> value = rule.value ? Number::Parse(*rule.value) : std::nullopt;
  if (!value || rule.status == Status::kSkipped ||
      (rule.unit != "rows" && rule.unit != "percent")) {
    return R"(<div class="bar whole" role="img" aria-label="counts no rows"></div>)";
  }
  const double share = Percent(
      value->ToDouble(), rule.unit == "rows" ? static_cast<double>(RowsJudged(outcome)) : 100);
  return fmt::format(
      R"(<div class="bar" role="img" title="{0} of the rows" aria-label="{0} of the rows">{1}</div>)",
      PercentText(share),
      value->sign() > 0 ? fmt::format(R"(<i style="width:{:.2f}%"></i>)", share) : "");
}

std::string RuleRows(const Outcome& outcome, Status status) {
  std::string rows;
  for (const RuleResult& rule : outcome.rules) {
    if (rule.status != status) continue;
    rows += fmt::format(R"(<tr class="{}"><td>{}</td><th scope="row">{}</th><td>{}</td>)"
                        "<td>{}</td><td class=\"dim\">{}</td></tr>\n",
                        StatusName(status), Tag(status, StatusName(status)), Markup(rule.name),
                        Bar(rule, outcome), Markup(Measured(rule)), Markup(Demand(rule)));
  }
  return rows;
}

std::string Rules(const Outcome& outcome) {
  constexpr int kMostPassedInView = 5;
  constexpr std::string_view kHeadings[] = {"Status", "Rule", "Share of rows", "Found", "Asks"};
  const std::string others = RuleRows(outcome, Status::kFailed) +
                             RuleRows(outcome, Status::kWarned) +
                             RuleRows(outcome, Status::kSkipped);
  const std::string passed = RuleRows(outcome, Status::kPassed);
  const auto count = std::ranges::count(outcome.rules, Status::kPassed, &RuleResult::status);
  const bool folds = !others.empty() && count > kMostPassedInView;
  std::string body = Table("rules", "Rules", kHeadings, folds ? others : others + passed);
  if (folds) {
    body += fmt::format("<details><summary>{} rules passed</summary>{}</details>", count,
                        Table("rules", "Rules that passed", kHeadings, passed));
  }
  return Section("Rules", RuleCounts(outcome.rules), body);
}

bool Judges(const Outcome& outcome, const std::string& name, const std::string& column) {
  const auto rule = std::ranges::find(outcome.rules, name, &RuleResult::name);
  if (rule != outcome.rules.end() && !rule->columns.empty()) {
    return std::ranges::contains(rule->columns, column);
  }
  return name.starts_with(column + ".") || name.starts_with(column + "[");
}

std::string SampleRow(const Sample& sample, const Outcome& outcome) {
  const std::vector<std::string>& columns = outcome.samples.columns;
  std::string html = fmt::format(R"(<tr><th scope="row" title="{}">{}</th><td>)",
                                 Markup(sample.location.source), Markup(Place(sample.location)));
  for (size_t i = 0; i < sample.errors.size(); ++i) {
    html += (i == 0 ? "" : "<br>") + Tag(Status::kFailed, sample.errors[i]);
  }
  html += "</td>";
  if (sample.values.empty()) {
    html += fmt::format(R"(<td class="dim" colspan="{}">It cannot be split into columns.</td>)",
                        columns.size());
  }
  for (const auto& [column, value] : std::views::zip(columns, sample.values)) {
    const bool is_named = std::ranges::any_of(
        sample.errors, [&](const std::string& rule) { return Judges(outcome, rule, column); });
    html += fmt::format(R"(<td class="value{}">{}</td>)", is_named ? " failed" : "",
                        value ? Markup(*value) : R"(<em class="dim">null</em>)");
  }
  return html + "</tr>\n";
}

std::string FailingRows(const Outcome& outcome) {
  const Samples& samples = outcome.samples;
  if (samples.rows.empty()) return "";
  std::vector<std::string_view> headings(samples.columns.begin(), samples.columns.end());
  headings.insert(headings.begin(), {"Where", "Fails"});
  std::string rows;
  for (const Sample& sample : samples.rows) rows += SampleRow(sample, outcome);
  return Section("Failing rows",
                 fmt::format("{} of {}: the first few for each rule, with masked columns hidden",
                             samples.rows.size(), Grouped(outcome.rows_quarantined)),
                 Table("data", "Failing rows", headings, rows));
}

std::string When(const PastRun& run) {
  std::string text = FormatTimestamp(run.time_ms / 1000 * kMicrosPerSecond).substr(0, 16);
  std::ranges::replace(text, 'T', ' ');
  return text;
}

std::string Chart(std::string_view title, std::string_view colour, std::span<const PastRun> runs,
                  const std::function<double(const Outcome&)>& measure,
                  const std::function<std::string(double)>& spell) {
  double top = 0;
  for (const PastRun& run : runs) top = std::max(top, measure(run.outcome));
  std::string columns;
  for (const PastRun& run : runs) {
    const double value = measure(run.outcome);
    columns += fmt::format(
        R"(<span title="{}: {}">{}</span>)", When(run), spell(value),
        value > 0 ? fmt::format(R"(<i style="height:{:.2f}%"></i>)", Percent(value, top)) : "");
  }
  return fmt::format(
      R"(<div><h3>{0}</h3><div class="top">{1}</div><div class="chart {2}" role="img" )"
      R"(aria-label="{0}: at most {1}, and {3} in the last run">{4}</div>)"
      "<div class=\"axis\"><span>{5}</span><span>{6}</span></div></div>\n",
      title, spell(top), colour, spell(measure(runs.back().outcome)), columns, When(runs.front()),
      runs.size() > 1 ? When(runs.back()) : "");
}

std::string PastRunRow(const PastRun& run) {
  const Outcome& outcome = run.outcome;
  std::string failed;
  for (const RuleResult& rule : outcome.rules) {
    if (rule.status == Status::kFailed) failed += Tag(rule.status, rule.name) + " ";
  }
  return fmt::format(
      "<tr><th scope=\"row\">{}</th><td>{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td>"
      "<td>{}</td></tr>\n",
      When(run), Markup(run.id), run.snapshot_id, Grouped(outcome.rows_read),
      Grouped(outcome.rows_accepted), Grouped(outcome.rows_quarantined), failed);
}

std::string Trend(std::span<const PastRun> runs) {
  if (runs.empty()) return "";
  const std::string volume = Chart(
      "Rows read", "", runs, [](const Outcome& run) { return static_cast<double>(run.rows_read); },
      [](double rows) { return Grouped(static_cast<int64_t>(rows)); });
  const std::string quality = Chart(
      "Share quarantined", "failed", runs,
      [](const Outcome& run) { return ShareOf(run.rows_quarantined, run); }, PercentText);
  std::string rows;
  for (const PastRun& run : std::views::reverse(runs)) rows += PastRunRow(run);
  constexpr std::string_view kHeadings[] = {"Time",     "Run",         "Snapshot",    "Read",
                                            "Accepted", "Quarantined", "Failed rules"};
  const std::string table = Table("data", "Recent runs", kHeadings, rows);
  return Section("Recent runs",
                 runs.size() == 1
                     ? "One run has committed; times are in UTC"
                     : fmt::format("The last {} that committed; times are in UTC", runs.size()),
                 fmt::format(R"(<div class="charts">{}{}</div>)"
                             "<details><summary>The runs as a table</summary>{}</details>",
                             volume, quality, table));
}

std::string Findings(const Diagnostics& findings, const Document& contract, bool errors) {
  std::string items;
  for (const Diagnostic& finding : findings.all()) {
    if ((finding.severity == Severity::kError) != errors) continue;
    std::string more = finding.hint;
    if (finding.span) {
      more +=
          fmt::format(" ({} line {})", contract.name, Locate(contract, finding.span->begin).line);
    }
    items += fmt::format("<li>{} {}<p class=\"dim\">{}</p></li>\n",
                         Tag(errors ? Status::kFailed : Status::kWarned, finding.code.name),
                         Markup(finding.message), Markup(more));
  }
  if (items.empty()) return "";
  return Section(errors ? "Errors" : "Notices", "", "<ul>" + items + "</ul>");
}

std::string Article(const Report& report, const Document& contract, std::string_view errors) {
  const Outcome& outcome = report.outcome;
  std::string facts = "Contract " + (report.contract.empty() ? contract.name : report.contract);
  if (!report.contract_version.empty()) facts += " " + report.contract_version;
  if (!report.checked_table.empty()) facts += " · table " + report.checked_table;
  if (!report.run_id.empty()) facts += " · run " + report.run_id;
  facts += " · took " + Cost(report);
  if (!outcome.masks.empty()) facts += " · masks " + MaskList(outcome.masks);
  std::string html = fmt::format("<article><h1>{}</h1><p class=\"dim\">{}</p>\n{}",
                                 Markup(report.asset.empty() ? contract.name : report.asset),
                                 Markup(facts), VerdictHtml(report));
  if (!outcome.rules.empty()) html += Tiles(report);
  html += errors;
  html += ForecastHtml(report) + Partitions(report);
  if (!outcome.rules.empty()) html += Rules(outcome) + FailingRows(outcome);
  return html + Trend(report.trend) + "</article>\n";
}

}  // namespace

std::string RenderHtml(std::span<const Report> reports, const Diagnostics& findings,
                       const Document& contract) {
  const std::string errors = Findings(findings, contract, /*errors=*/true);
  const bool is_single = reports.size() == 1;
  std::string body;
  for (const Report& report : reports) body += Article(report, contract, is_single ? errors : "");
  if (!is_single) body += errors;
  const bool is_named = !reports.empty() && !reports.front().contract.empty();
  return fmt::format(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="lakepact">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}: data report</title>
<style>{}</style>
</head>
<body><main>
{}{}</main></body>
</html>
)",
                     Markup(is_named ? reports.front().contract : contract.name), kReportStyle,
                     body, Findings(findings, contract, /*errors=*/false));
}

}  // namespace lakepact::pipeline
