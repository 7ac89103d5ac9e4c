#include "front/reports/report_junit.h"

#include <fmt/format.h>

#include "front/reports/report_words.h"
#include "support/base/calendar.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

struct Cases {
  std::string xml;
  int tests = 0;
  int failures = 0;
  int errors = 0;
  int skipped = 0;

  void Add(std::string_view suite, std::string_view name, std::string_view body) {
    ++tests;
    xml += fmt::format(R"(    <testcase classname="{}" name="{}")", Markup(suite), Markup(name));
    xml += body.empty() ? "/>\n" : fmt::format(">\n      {}\n    </testcase>\n", body);
  }

  void AddSuite(std::string_view name, const Cases& cases, std::string_view times = "",
                std::string_view properties = "") {
    xml += fmt::format("  <testsuite name=\"{}\" {}{}>\n{}{}  </testsuite>\n", Markup(name),
                       cases.Counts(), times, properties, cases.xml);
    tests += cases.tests;
    failures += cases.failures;
    errors += cases.errors;
    skipped += cases.skipped;
  }

  std::string Counts() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", tests, failures,
                       errors, skipped);
  }
};

void AddRule(const std::string& suite, const RuleResult& rule, Cases& cases) {
  const std::string detail = Markup(Detail(rule));
  std::string body;
  if (rule.status == Status::kFailed) {
    ++cases.failures;
    std::string lines = detail;
    for (const RowLocation& example : rule.examples) {
      lines += fmt::format("\n{} row {}", Markup(example.source), example.row);
    }
    body = fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                       rule.quarantines ? "rows" : "dataset", detail, lines);
  } else if (rule.status == Status::kSkipped) {
    ++cases.skipped;
    body = fmt::format(R"(<skipped message="{}"/>)", detail);
  } else if (rule.status == Status::kWarned) {
    body = fmt::format("<system-out>warning: {}</system-out>", detail);
  }
  cases.Add(suite, rule.name, body);
}

// JUnit's schema takes a time without a zone or a fraction.
std::string Times(const Report& report) {
  return fmt::format(R"( timestamp="{}" time="{:.3f}")",
                     FormatTimestamp(report.started_ms / 1000, 1),
                     static_cast<double>(report.duration_ms) / 1000);
}

std::string Properties(const Report& report) {
  std::string xml = "    <properties>\n";
  const auto add = [&](std::string_view name, std::string_view value) {
    if (value.empty()) return;
    xml += fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, Markup(value));
  };
  add("contract_version", report.contract_version);
  add("result", Result(report));
  add("run_id", report.run_id);
  add("rows_read", std::to_string(report.outcome.rows_read));
  add("rows_accepted", std::to_string(report.outcome.rows_accepted));
  add("rows_quarantined", std::to_string(report.outcome.rows_quarantined));
  add("rows_removed", std::to_string(report.outcome.rows_removed));
  add("rows_added", std::to_string(report.outcome.rows_added));
  add("bytes_read", std::to_string(report.bytes_read));
  add("bytes_written", std::to_string(report.bytes_written));
  return xml + "    </properties>\n";
}

Cases FindingCases(const Diagnostics& findings, const Document& contract) {
  Cases cases;
  for (const Diagnostic& finding : findings.all()) {
    const std::string text = lakepact::RenderText(finding, &contract);
    std::string lines;
    for (const std::string_view line : Split(Trim(text), '\n')) lines += Markup(line) + "\n";
    const bool is_error = finding.severity == Severity::kError;
    cases.errors += is_error ? 1 : 0;
    cases.Add("diagnostics", fmt::format("{}: {}", finding.code.name, finding.message),
              is_error ? fmt::format(R"(<error type="{}" message="{}">{}</error>)",
                                     finding.code.name, Markup(finding.message), lines)
                       : fmt::format("<system-out>{}</system-out>", lines));
  }
  return cases;
}

}  // namespace

std::string RenderJunit(std::span<const Report> reports, const Diagnostics& findings,
                        const Document& contract) {
  Cases all;
  for (const Report& report : reports) {
    if (report.outcome.rules.empty()) continue;
    const std::string suite = report.contract + (report.contract.empty() ? "" : ".") + report.asset;
    Cases cases;
    for (const RuleResult& rule : report.outcome.rules) AddRule(suite, rule, cases);
    all.AddSuite(suite, cases, Times(report), Properties(report));
  }
  if (!findings.empty()) all.AddSuite("diagnostics", FindingCases(findings, contract));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lakepact\" {}>\n{}"
      "</testsuites>\n",
      all.Counts(), all.xml);
}

}  // namespace lakepact::pipeline
