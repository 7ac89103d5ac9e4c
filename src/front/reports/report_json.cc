#include "front/reports/report_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "front/reports/report_words.h"
#include "run/pass/outcome_json.h"
#include "support/base/json.h"

namespace lakepact::pipeline {
namespace {

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json OrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json ToJson(const ForeseenWrite& write) {
  return {{"name", write.name},
          {"creates", write.creates},
          {"columns", write.columns},
          {"schema_changes", write.schema_changes},
          {"rows_before", write.rows_before},
          {"rows_after", write.rows_after},
          {"snapshot_id", OrNull(write.snapshot_id)},
          {"files_written", write.files_written},
          {"files_replaced", write.files_replaced}};
}

Json ToJson(const Forecast& forecast) {
  Json inputs = Json::array();
  for (const Forecast::Input& input : forecast.inputs) {
    inputs.push_back(
        {{"source", input.location}, {"bytes", input.bytes}, {"rows_skipped", input.rows_skipped}});
  }
  return {{"strategy", OrNull(forecast.strategy)},
          {"load_mode", OrNull(forecast.load_mode)},
          {"inputs", std::move(inputs)},
          {"source_table", OrNull(forecast.source_table)},
          {"source_snapshot_id", OrNull(forecast.source_snapshot_id)},
          {"since_snapshot_id", OrNull(forecast.since_snapshot_id)},
          {"target", forecast.target ? ToJson(*forecast.target) : Json()},
          {"quarantine", forecast.quarantine ? ToJson(*forecast.quarantine) : Json()}};
}

Json ToJson(const Report& report) {
  Json json = {{"contract", OrNull(report.contract)},
               {"contract_version", OrNull(report.contract_version)},
               {"asset", OrNull(report.asset)},
               {"passed", report.passed},
               {"run_id", OrNull(report.run_id)},
               {"table", OrNull(report.table)},
               {"dry_run", report.forecast.has_value()},
               {"committed", report.committed},
               {"already_committed", report.already_committed},
               {"published", report.published},
               {"snapshot_id", OrNull(report.snapshot_id)},
               {"iceberg_metadata", OrNull(report.view_metadata)},
               {"quarantine_iceberg_metadata", OrNull(report.quarantine_view_metadata)}};
  if (report.failure) json["error"] = lakepact::RenderJson(*report.failure, nullptr);
  if (!report.checked_table.empty()) json["checked_table"] = report.checked_table;
  if (!report.files.empty()) json["files"] = report.files;
  if (!report.quarantine.empty()) json["quarantine"] = report.quarantine;
  if (!report.partitions.empty()) json["partitions"] = pipeline::ToJson(report.partitions);
  json["started_at"] = StartTime(report);
  json["duration_ms"] = report.duration_ms;
  json["bytes_read"] = report.bytes_read;
  json["bytes_written"] = report.bytes_written;
  json["rows_superseded"] = report.rows_superseded;
  json.update(ToJson(report.outcome));
  if (report.forecast) json["forecast"] = ToJson(*report.forecast);
  return json;
}

Json Combined(std::span<const Report> reports) {
  Json assets = Json::array();
  for (const Report& report : reports) assets.push_back(ToJson(report));
  Json json = {{"passed", std::ranges::all_of(reports, &Report::passed)},
               {"dry_run", reports.front().forecast.has_value()}};
  for (const Json& asset : assets) {
    if (asset.contains("error") && !json.contains("error")) json["error"] = asset["error"];
  }
  json["started_at"] = StartTime(reports.front());
  json["duration_ms"] =
      reports.back().started_ms + reports.back().duration_ms - reports.front().started_ms;
  for (const char* const key : {"rows_read", "rows_accepted", "rows_quarantined", "rows_removed",
                                "rows_added", "rows_superseded", "bytes_read", "bytes_written"}) {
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
  return JsonText(json, 2) + "\n";
}

}  // namespace lakepact::pipeline
