#include "front/tables/table_json.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>

#include "front/reports/report_json.h"
#include "support/base/calendar.h"

namespace lakepact::app {
namespace {

template <typename T>
Json Nullable(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json FindingsJson(const Diagnostics& findings) {
  Json json = Json::array();
  for (const Diagnostic& finding : findings.all()) json.push_back(RenderJson(finding, nullptr));
  return json;
}

Json PlaceJson(const PurgedPlace& place) {
  return {{"rows_purged", place.result.rows},
          {"rows_unchecked", place.rows_unchecked},
          {"snapshots_expired", place.result.snapshots},
          {"snapshots_kept", place.result.snapshots_kept},
          {"tags_deleted", place.result.tags}};
}

}  // namespace

Json CommitJson(const CommitReport& report, const Diagnostics& findings, const Json* details) {
  Json json = {{"table", report.table},
               {"committed", report.committed},
               {"published", report.published},
               {"snapshot_id", Nullable(report.snapshot_id)},
               {"iceberg_metadata", Nullable(report.iceberg_metadata)}};
  for (const auto& [key, count] : report.counts) json[key] = count;
  if (details != nullptr) json.update(*details);
  json["diagnostics"] = FindingsJson(findings);
  return json;
}

Json DetailsOf(const WriteReport& report) {
  Json json = {{"already_committed", report.already_committed}};
  if (!report.partitions.empty()) json["partitions"] = pipeline::ToJson(report.partitions);
  return json;
}

Json DetailsOf(const ExpireReport& report, bool dry_run) {
  Json files = Json::array();
  int64_t bytes = 0;
  for (const auto& [path, size] : report.files) {
    files.push_back(path);
    bytes += size;
  }
  return {{"dry_run", dry_run},
          {"snapshots_expired", report.result.snapshots},
          {"files_deleted", files.size()},
          {"orphans_deleted", report.result.orphans},
          {"bytes_deleted", bytes},
          {"files", files}};
}

Json DetailsOf(const MaskReport& report, bool dry_run) {
  Json columns = Json::array();
  for (const MaskedColumn& column : report.columns) {
    columns.push_back({{"column", column.path}, {"from", column.from}, {"to", column.to}});
  }
  Json quarantines = Json::array();
  for (const MaskedQuarantine& quarantine : report.quarantines) {
    quarantines.push_back({{"name", quarantine.name}, {"rewritten", quarantine.changed}});
  }
  return {{"dry_run", dry_run},
          {"resumed", report.resumed},
          {"columns", columns},
          {"files_rewritten", report.rewritten.files},
          {"rows_rewritten", report.rewritten.rows},
          {"snapshots_rewritten", report.rewritten.snapshots},
          {"tags_rewritten", report.rewritten.tags},
          {"quarantines", quarantines}};
}

Json DetailsOf(const PurgeReport& report, bool dry_run) {
  Json json = PlaceJson(report.table);
  json["complete"] = report.complete;
  json["dry_run"] = dry_run;
  json["run_records_cleaned"] = report.run_records_cleaned;
  json["files_deleted"] = report.files_deleted;
  json["quarantine"] = nullptr;
  json["quarantines"] = Json::array();
  for (const PurgedPlace& place : report.quarantines) {
    Json entry = {{"name", place.name}};
    entry.update(PlaceJson(place));
    if (place.name == report.table.name + "_quarantine") json["quarantine"] = entry;
    json["quarantines"].push_back(std::move(entry));
  }
  return json;
}

Json DetailsOf(const RepairReport& report, const Diagnostics& findings) {
  return {{"ok", !findings.has_errors()}, {"repairs", report.repairs}};
}

Json WarehousePurgeJson(const WarehousePurge& purge, bool dry_run, const Diagnostics& findings) {
  Json tables = Json::array();
  int64_t rows = 0;
  for (const auto& [report, own] : purge.tables) {
    Json& table = tables.emplace_back(
        Json{{"table", report.commit.table}, {"committed", report.commit.committed}});
    table.update(DetailsOf(report, dry_run));
    table["diagnostics"] = FindingsJson(own);
    rows += report.table.result.rows;
  }
  return {{"complete", !findings.has_errors() && !purge.is_behind && !dry_run},
          {"dry_run", dry_run},
          {"rows_purged", rows},
          {"tables", tables},
          {"tables_skipped", purge.skipped},
          {"diagnostics", FindingsJson(findings)}};
}

Json TagsJson(const TableRef& table, const std::vector<paimon::Tag>& tags) {
  Json list = Json::array();
  for (const paimon::Tag& tag : tags) {
    list.push_back({{"name", tag.name},
                    {"snapshot_id", tag.snapshot.id},
                    {"time", FormatTimestamp(tag.snapshot.time_millis * 1000) + "Z"}});
  }
  return {{"table", FullName(Locate(table))}, {"tags", list}};
}

Json VerifiedJson(const TableRef& table, const publish::Verified& result,
                  const Diagnostics& findings) {
  const std::optional<std::string> view = result.views.Of(publish::kIcebergView);
  return {{"table", FullName(Locate(table))},
          {"ok", !findings.has_errors()},
          {"snapshot_id", Nullable(result.snapshot_id)},
          {"iceberg_metadata", Nullable(view)},
          {"snapshots", result.snapshots},
          {"tags", result.tags},
          {"files", result.files},
          {"masked_rows", result.superseded_rows},
          {"diagnostics", FindingsJson(findings)}};
}

}  // namespace lakepact::app
