#include "front/cli/engine/commit_output.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "front/cli/output.h"
#include "support/base/text.h"

namespace lakepact::cli {
namespace {

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

std::string AsJson(const app::CommitReport& report, const Diagnostics& findings,
                   const Json* details) {
  Json json = {{"table", report.table},
               {"committed", report.committed},
               {"published", report.published},
               {"snapshot_id", OrNull(report.snapshot_id)},
               {"iceberg_metadata", OrNull(report.iceberg_metadata)}};
  for (const auto& [key, count] : report.counts) json[key] = count;
  if (details != nullptr) json.update(*details);
  json["diagnostics"] = Json::array();
  for (const Diagnostic& finding : findings.all()) {
    json["diagnostics"].push_back(RenderJson(finding, nullptr));
  }
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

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
  PrintResult(format == "json" ? AsJson(report, findings, details) : AsText(report, summary));
  PrintFindings(findings, nullptr);
  if (report.publishing_failed) return Exit::kBehind;
  return findings.has_errors() ? Exit::kFindings : Exit::kDone;
}

}  // namespace lakepact::cli
