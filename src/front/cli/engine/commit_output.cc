#include "front/cli/engine/commit_output.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_json.h"
#include "support/base/text.h"

namespace lakepact::cli {
namespace {

std::string AsText(const app::CommitReport& report, std::string_view summary) {
  std::string text = fmt::format("{}\n", summary);
  if (report.snapshot_id) text += fmt::format("Snapshot: {}\n", *report.snapshot_id);
  if (report.iceberg_metadata) {
    text += fmt::format("Iceberg metadata: {}\n", Printable(*report.iceberg_metadata));
  }
  return text;
}

}  // namespace

Exit PrintCommitReport(const app::CommitReport& report, const Diagnostics& findings,
                       std::string_view format, std::string_view summary, const Json* details) {
  if (format == "json") {
    PrintJson(app::CommitJson(report, findings, details));
  } else {
    PrintResult(AsText(report, summary));
  }
  PrintFindings(findings, nullptr);
  if (report.publishing_failed) return Exit::kBehind;
  return findings.has_errors() ? Exit::kFindings : Exit::kDone;
}

}  // namespace lakepact::cli
