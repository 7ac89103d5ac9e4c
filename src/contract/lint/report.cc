#include "contract/lint/report.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "support/base/json.h"
#include "support/base/percent.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

using Files = std::span<const LintedFile>;

size_t Count(Files files, Severity severity) {
  size_t count = 0;
  for (const LintedFile& file : files)
    count += std::ranges::count(file.findings.all(), severity, &Diagnostic::severity);
  return count;
}

// `lowest` is the format's word for kInfo.
std::string_view Level(const Diagnostic& finding, std::string_view lowest) {
  if (finding.severity == Severity::kError) return "error";
  return finding.severity == Severity::kWarning ? "warning" : lowest;
}

std::string WithHint(const Diagnostic& finding) {
  return Printable(finding.message) +
         (finding.hint.empty() ? "" : "\nhint: " + Printable(finding.hint));
}

std::string AsText(Files files) {
  std::string text;
  for (const LintedFile& file : files) {
    for (const Diagnostic& finding : file.findings.all()) {
      if (!finding.span && finding.path.empty()) text += Printable(file.document.name) + ": ";
      text += RenderText(finding, &file.document);
    }
  }
  return text;
}

std::string AsJson(Files files) {
  Json findings = Json::array();
  for (const LintedFile& file : files) {
    for (const Diagnostic& finding : file.findings.all()) {
      findings.push_back(RenderJson(finding, &file.document));
      findings.back()["file"] = EscapeInvalidUtf8(file.document.name);
    }
  }
  const Json report = {{"files", files.size()},
                       {"errors", Count(files, Severity::kError)},
                       {"warnings", Count(files, Severity::kWarning)},
                       {"findings", std::move(findings)}};
  return JsonText(report, 2) + "\n";
}

// `printable` has no control character but line feeds. XML also forbids U+FFFE and U+FFFF.
std::string EscapeXml(std::string_view printable) {
  std::string escaped;
  for (size_t i = 0; i < printable.size(); ++i) {
    const std::string_view next = printable.substr(i, 3);
    if (next == "\xEF\xBF\xBE" || next == "\xEF\xBF\xBF") {
      escaped += "&#xFFFD;";
      i += 2;
    } else if (std::string_view("&<>\"").contains(next[0])) {
      escaped += fmt::format("&#{};", static_cast<int>(next[0]));
    } else {
      escaped += next[0];
    }
  }
  return escaped;
}

// A finding is a test case, which fails for an error. A clean file has one case that passes.
std::string JunitCases(const LintedFile& file, const std::string& name) {
  if (file.findings.empty())
    return fmt::format("    <testcase classname=\"{}\" name=\"lint\"/>\n", name);
  std::string xml;
  for (const Diagnostic& finding : file.findings.all()) {
    const Position at = Locate(file.document, finding.span.value_or(Span{}).begin);
    const std::string text = EscapeXml(RenderText(finding, &file.document));
    xml += fmt::format(
        "    <testcase classname=\"{0}\" name=\"{1} at {2}:{3}\" file=\"{0}\" line=\"{2}\">\n     "
        " ",
        name, finding.code.name, at.line, at.column);
    xml += finding.severity != Severity::kError
               ? fmt::format("<system-out>{}</system-out>", text)
               : fmt::format("<{0} type=\"{1}\" message=\"{2}\">{3}</{0}>",
                             file.readable ? "failure" : "error", finding.code.name,
                             EscapeXml(Printable(finding.message)), text);
    xml += "\n    </testcase>\n";
  }
  return xml;
}

std::string AsJunit(Files files) {
  std::string xml =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"lakepact lint\">\n";
  for (const LintedFile& file : files) {
    const std::string name = EscapeXml(Printable(file.document.name));
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n{}  </testsuite>\n",
        name, std::max<size_t>(file.findings.all().size(), 1),
        file.readable ? file.findings.error_count() : 0, file.readable ? 0 : 1,
        JunitCases(file, name));
  }
  return xml + "</testsuites>\n";
}

std::string ToUri(std::string_view path) {
  return (path.starts_with('/') ? "file://" : "") + PercentEncode(path, [](char c) {
           return !((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '-' && c <= '9') ||
                    c == '_' || c == '~');
         });
}

Json SarifResult(const Diagnostic& finding, const Document& document) {
  Json place;
  place["artifactLocation"]["uri"] = ToUri(document.name);
  if (finding.span) {
    const Position start = Locate(document, finding.span->begin);
    const Position end = Locate(document, finding.span->end);
    place["region"] = {{"startLine", start.line},
                       {"startColumn", start.column},
                       {"endLine", end.line},
                       {"endColumn", end.column}};
  }
  // In SARIF, braces mark placeholders and square brackets mark links.
  std::string text;
  for (const char c : WithHint(finding)) {
    if (c == '{' || c == '}') text += c;
    if (c == '[' || c == ']') text += '\\';
    text += c;
  }
  Json result = {{"ruleId", finding.code.name}, {"level", Level(finding, "note")}};
  result["message"]["text"] = text;
  result["locations"][0]["physicalLocation"] = std::move(place);
  return result;
}

std::string AsSarif(Files files) {
  Json run;
  Json results = Json::array();
  std::set<std::string_view> codes;
  for (const LintedFile& file : files) {
    for (const Diagnostic& finding : file.findings.all()) {
      results.push_back(SarifResult(finding, file.document));
      codes.insert(finding.code.name);
    }
  }
  Json rules = Json::array();
  for (const std::string_view code : codes) rules.push_back({{"id", code}});
  run["tool"]["driver"] = {{"name", "lakepact"}, {"rules", std::move(rules)}};
  run["columnKind"] = "unicodeCodePoints";
  run["results"] = std::move(results);
  Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"][0] = std::move(run);
  return JsonText(log, 2) + "\n";
}

std::string AsGithub(Files files) {
  std::string text;
  for (const LintedFile& file : files) {
    const std::string name = PercentEncode(EscapeInvalidUtf8(file.document.name), [](char c) {
      return c == ':' || c == ',' || c == '\r' || c == '\n';
    });
    for (const Diagnostic& finding : file.findings.all()) {
      text += fmt::format("::{} file={}", Level(finding, "notice"), name);
      if (finding.span) {
        const Position at = Locate(file.document, finding.span->begin);
        text += fmt::format(",line={},col={}", at.line, at.column);
      }
      text += fmt::format(",title={}::{}\n", finding.code.name,
                          PercentEncode(WithHint(finding), [](char c) { return c == '\n'; }));
    }
  }
  return text;
}

constexpr std::pair<std::string_view, std::string (*)(Files)> kFormats[] = {{"text", AsText},
                                                                            {"json", AsJson},
                                                                            {"junit", AsJunit},
                                                                            {"sarif", AsSarif},
                                                                            {"github", AsGithub}};

}  // namespace

std::vector<std::string_view> ReportFormats() {
  std::vector<std::string_view> names;
  for (const auto& [name, render] : kFormats) names.push_back(name);
  return names;
}

std::string RenderReport(Files files, std::string_view format) {
  for (const auto& [name, render] : kFormats) {
    if (name == format) return render(files);
  }
  throw Error(codes::kInvalidArgument, fmt::format("\"{}\" is not a format", format),
              SuggestOneOf(format, ReportFormats()));
}

std::string Summarize(Files files) {
  const auto counted = [](size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  return fmt::format("{}, {}, {}\n", counted(files.size(), "file"),
                     counted(Count(files, Severity::kError), "error"),
                     counted(Count(files, Severity::kWarning), "warning"));
}

}  // namespace lakepact::contract::lint
