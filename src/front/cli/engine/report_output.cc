#include "front/cli/engine/report_output.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <span>

#include "front/cli/output.h"
#include "front/reports/report_html.h"
#include "front/reports/report_json.h"
#include "front/reports/report_junit.h"
#include "front/reports/report_text.h"
#include "front/tables/trend.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

using pipeline::Report;

struct FileFormat {
  std::string_view name;
  std::string_view ending;
  /// Near its start, every report in this format says this.
  std::string_view mark;
  decltype(&pipeline::RenderHtml) render;
};

constexpr std::array<FileFormat, 3> kFileFormats = {{
    {"html", ".html", R"(<meta name="generator" content="lakepact">)", pipeline::RenderHtml},
    {"junit", ".xml", R"(<testsuites name="lakepact")", pipeline::RenderJunit},
    {"json", ".json", R"(  "already_committed": )", pipeline::RenderJson},
}};

const FileFormat& FormatOf(std::string_view path) {
  for (const FileFormat& format : kFileFormats) {
    if (AsciiLower(path).ends_with(format.ending)) return format;
  }
  throw Error(codes::kInvalidArgument, fmt::format("--report cannot tell the format of {}", path),
              "end the name with .html, .xml (JUnit) or .json");
}

// A scheduled run replaces its last report, but a mistyped name must not cost any other file.
void RequireWritable(const std::string& path) {
  const std::string_view mark = FormatOf(path).mark;
  const std::optional<FileInfo> info = LocalFileSystem().Stat(path);
  if (!info) {
    RequireNewFile(path);
    return;
  }
  if (!info->is_directory) {
    std::string start(4096, '\0');
    start.resize(LocalFileSystem().Open(path)->ReadAt(0, start));
    if (start.contains(mark)) return;
  }
  throw Error(codes::kAlreadyExists, fmt::format("{} exists, and is not a report", path),
              "only a report is overwritten: choose another name, or remove it first");
}

std::string Render(std::string_view name, std::span<const Report> reports,
                   const Diagnostics& findings, const Document& contract) {
  for (const FileFormat& format : kFileFormats) {
    if (format.name == name) return format.render(reports, findings, contract);
  }
  std::string text;
  for (const Report& report : reports) {
    // A dry run also says that it would have nothing to do.
    if (report.outcome.rules.empty() && !(report.forecast && report.passed)) continue;
    text += (text.empty() ? "" : "\n") + pipeline::RenderText(report, reports.size() > 1);
  }
  return text;
}

// Once rows are committed, a failure must not invite another run.
void WriteFile(const std::string& path, std::span<const Report> reports, Diagnostics& findings,
               const Document& contract) {
  try {
    RequireWritable(path);
    LocalFileSystem().Put(path, FormatOf(path).render(reports, findings, contract));
  } catch (const Error& error) {
    if (std::ranges::none_of(reports, &Report::committed)) throw;
    findings.Add({.code = error.code(),
                  .severity = Severity::kWarning,
                  .message = fmt::format("the rows are committed, but a report is not written: {}",
                                         error.what())});
  }
}

}  // namespace

Option ReportOutput::FormatFlag() {
  return {.names = "--format",
          .placeholder = "text|json|junit|html",
          .help = "The form of the report",
          .target = &format_,
          .choices = {"text", "json", "junit", "html"}};
}

Option ReportOutput::FileFlag() {
  return {"--report", "FILE", "Also write the report to a .html, .xml (JUnit) or .json file",
          &files_};
}

void ReportOutput::CheckFiles() const { std::ranges::for_each(files_, RequireWritable); }

Exit ReportOutput::Deliver(std::vector<Report> reports, const Diagnostics& findings,
                           const Document& contract) const {
  Diagnostics all = findings;
  const auto is_page = [](const std::string& path) { return FormatOf(path).name == "html"; };
  if (format_ == "html" || std::ranges::any_of(files_, is_page)) {
    for (Report& report : reports) app::AddTrend(cloud::Storage(), report, all);
  }
  for (const std::string& path : files_) WriteFile(path, reports, all, contract);
  PrintResult(Render(format_, reports, all, contract));
  PrintFindings(all, &contract);
  if (std::ranges::any_of(reports, &Report::publishing_failed)) return Exit::kBehind;
  return std::ranges::all_of(reports, &Report::passed) ? Exit::kDone : Exit::kFindings;
}

}  // namespace lakepact::cli
