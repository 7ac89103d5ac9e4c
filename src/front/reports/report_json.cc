#include "front/reports/report_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "run/pass/outcome_json.h"

namespace lakepact::pipeline {
namespace {

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const Report& report) {
  Json json = {{"contract", OrNull(report.contract)},
               {"contract_version", OrNull(report.contract_version)},
               {"asset", OrNull(report.asset)},
               {"passed", report.passed},
               {"run_id", OrNull(report.run_id)},
               {"table", OrNull(report.table)},
               {"committed", report.committed},
               {"already_committed", report.already_committed},
               {"published", report.published},
               {"snapshot_id", OrNull(report.snapshot_id)},
               {"iceberg_metadata", OrNull(report.view_metadata)},
               {"quarantine_iceberg_metadata", OrNull(report.quarantine_view_metadata)}};
  if (!report.files.empty()) json["files"] = report.files;
  if (!report.quarantine.empty()) json["quarantine"] = report.quarantine;
  if (!report.partitions.empty()) json["partitions"] = pipeline::ToJson(report.partitions);
  json["rows_superseded"] = report.rows_superseded;
  json.update(ToJson(report.outcome));
  return json;
}

Json Combined(std::span<const Report> reports) {
  Json assets = Json::array();
  for (const Report& report : reports) assets.push_back(ToJson(report));
  Json json = {{"passed", std::ranges::all_of(reports, &Report::passed)}};
  for (const char* const key : {"rows_read", "rows_accepted", "rows_quarantined", "rows_removed",
                                "rows_added", "rows_superseded"}) {
    int64_t sum = 0;
    for (const Json& asset : assets) sum += asset[key].get<int64_t>();
    json[key] = sum;
  }
  json["assets"] = std::move(assets);
  return json;
}

}  // namespace

Json ToJson(const std::vector<ReplacedPartition>& partitions) {
  Json json = Json::array();
  for (const ReplacedPartition& partition : partitions) {
    json.push_back({{"partition", OrNull(partition.name)},
                    {"rows_before", partition.rows_before},
                    {"rows_after", partition.rows_after},
                    {"rows_quarantined", partition.rows_quarantined}});
  }
  return json;
}

std::string RenderJson(std::span<const Report> reports, const Diagnostics& findings,
                       const Document& contract) {
  Json json = reports.size() == 1 ? ToJson(reports.front()) : Combined(reports);
  json["diagnostics"] = Json::array();
  for (const Diagnostic& finding : findings.all()) {
    json["diagnostics"].push_back(lakepact::RenderJson(finding, &contract));
  }
  // A file name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lakepact::pipeline
