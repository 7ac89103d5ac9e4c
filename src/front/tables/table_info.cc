#include "front/tables/table_info.h"

#include <fmt/format.h>
#include <array>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "front/tables/table_holds.h"
#include "lake/paimon/tags.h"
#include "lake/paimon/upkeep_options.h"
#include "lake/scan/table_scan.h"
#include "lake/views/iceberg/stored_options.h"
#include "lake/views/view.h"
#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/io/credentials.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using paimon::Snapshot;
using paimon::TableSchema;

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

std::string CommitTime(const Snapshot& snapshot) {
  return FormatTimestamp(snapshot.time_millis * 1000) + "Z";
}

Json Summary(const table::Location& location, const TableSchema& schema,
             const std::optional<Snapshot>& snapshot) {
  return {{"table", FullName(location)},
          {"primary_key", schema.primary_keys},
          {"partition_by", schema.partition_keys},
          {"snapshot_id", snapshot ? Json(snapshot->id) : Json()},
          {"committed_at", snapshot ? Json(CommitTime(*snapshot)) : Json()}};
}

Json Columns(const TableSchema& schema) {
  Json columns = Json::array();
  for (const DataField& field : schema.fields) {
    columns.push_back({{"id", field.id},
                       {"name", field.name},
                       {"type", ToString(field.type)},
                       {"description", OrNull(field.description)}});
  }
  return columns;
}

struct Totals {
  int64_t files = 0;
  int64_t bytes = 0;
  int64_t rows = 0;

  void Add(const paimon::DataFileMeta& file) {
    ++files;
    bytes += file.file_size;
    rows += file.row_count;
  }
  Json ToJson() const { return {{"files", files}, {"bytes", bytes}, {"stored_rows", rows}}; }
};

Json Storage(const std::vector<paimon::ManifestEntry>& live) {
  Totals all;
  std::map<int, Totals> levels;
  std::set<std::string> partitions;
  std::set<std::pair<std::string, int>> buckets;
  for (const paimon::ManifestEntry& entry : live) {
    all.Add(entry.file);
    levels[entry.file.level].Add(entry.file);
    partitions.insert(entry.partition);
    buckets.emplace(entry.partition, entry.bucket);
  }
  Json report = all.ToJson();
  report["partitions"] = partitions.size();
  report["buckets"] = buckets.size();
  report["levels"] = Json::array();
  for (const auto& [level, totals] : levels) {
    report["levels"].emplace_back(Json{{"level", level}}).update(totals.ToJson());
  }
  return report;
}

Json Views(const paimon::Store& store) {
  Json report = Json::object();
  for (const publish::View* view : publish::AllViews()) {
    const std::optional<publish::ViewState> state = view->State(store);
    if (!state) continue;
    const std::string name = AsciiLower(view->title());
    if (state->location) {
      report[name + "_metadata"] = *state->location;
      report[name + "_snapshot_id"] = state->snapshot_id;
    }
    report[name + "_behind"] = state->is_behind;
  }
  return report;
}

Json UpkeepJson(const paimon::Options& options) {
  if (!paimon::ExpiresItself(options)) return {{"automatic", false}};
  const paimon::UpkeepSettings settings(options);
  return {{"automatic", true},
          {"time_retained_ms", settings.age_millis},
          {"max_snapshots", settings.max_count},
          {"grace_period_ms", settings.grace_millis}};
}

// Adds what `find` gives. A table whose rows or view lakepact cannot read is still described.
void TryAdd(Json& report, const std::function<Json()>& find) {
  try {
    report.update(find());
  } catch (const Error& error) {
    report["problems"].push_back(error.what());
  }
}

Json Property(const Snapshot& snapshot, const std::string& key) {
  const auto found = snapshot.properties.find(key);
  return found == snapshot.properties.end() || found->second.empty() ? Json() : Json(found->second);
}

Json Commit(const Snapshot& snapshot, bool expired) {
  constexpr std::array kKinds = {"append", "compact", "overwrite", "analyze"};
  return {{"snapshot_id", snapshot.id},
          {"kind", kKinds.at(std::to_underlying(snapshot.commit_kind))},
          {"committed_at", CommitTime(snapshot)},
          {"schema_id", snapshot.schema_id},
          {"stored_rows", OrNull(snapshot.total_record_count)},
          {"stored_rows_change", OrNull(snapshot.delta_record_count)},
          {"run_id", Property(snapshot, "lakepact.run-id")},
          {"contract", Property(snapshot, "lakepact.contract")},
          {"contract_version", Property(snapshot, "lakepact.contract-version")},
          {"tags", Json::array()},
          {"expired", expired}};
}

TableSchema CurrentSchema(const paimon::Store& store) {
  if (std::optional<TableSchema> schema = store.LatestSchema()) return *std::move(schema);
  throw Error(codes::kNotFound, fmt::format("the table at {} has no schema", store.root()));
}

// Another engine may have stored an object store's keys.
paimon::Options ShownOptions(const TableSchema& schema) {
  paimon::Options options = publish::ToUserOptions(schema.options, !schema.primary_keys.empty());
  for (auto& [key, value] : options) {
    if (io::IsStoreOption(key)) value = "***";
  }
  return options;
}

}  // namespace

Json ListWarehouse(FileSystem& fs, const std::string& warehouse) {
  const std::string folder = Locate({.warehouse = warehouse}).warehouse;
  if (const auto info = fs.Stat(folder); !info || !info->is_directory) {
    throw Error(codes::kNotFound, fmt::format("there is no warehouse at {}", folder),
                "name its folder with --warehouse");
  }
  Json tables = Json::array();
  for (const table::Location& location : ListTables(fs, folder)) {
    try {
      const paimon::Store store = OpenTable(fs, location);
      tables.push_back(Summary(location, CurrentSchema(store), store.LatestSnapshot()));
    } catch (const Error& error) {
      tables.push_back({{"table", FullName(location)}, {"error", error.what()}});
    }
  }
  return {{"warehouse", io::Absolute(folder)}, {"tables", std::move(tables)}};
}

Json DescribeTable(FileSystem& fs, const TableRef& ref) {
  const paimon::Store store(fs, io::Absolute(OpenTable(fs, ref).root()));
  const std::optional<Snapshot> snapshot = store.LatestSnapshot();
  const TableSchema schema = CurrentSchema(store);
  Json report = Summary(Locate(ref), schema, snapshot);
  report.update({{"location", store.root()},
                 {"comment", schema.comment},
                 {"schema_id", schema.id},
                 {"columns", Columns(schema)},
                 {"options", ShownOptions(schema)},
                 {"rows", nullptr}});
  report.update(
      Storage(snapshot ? store.LiveEntries(*snapshot) : std::vector<paimon::ManifestEntry>()));
  report.update({{"iceberg_metadata", nullptr},
                 {"iceberg_snapshot_id", nullptr},
                 {"iceberg_behind", nullptr},
                 {"upkeep", nullptr},
                 {"holds", Json::array()},
                 {"problems", Json::array()}});
  TryAdd(report, [&] { return Json{{"upkeep", UpkeepJson(schema.options)}}; });
  TryAdd(report, [&] { return Json{{"holds", HoldsJson(store)}}; });
  TryAdd(report,
         [&] { return Json{{"rows", scan::TableScan(store, schema, snapshot).CountRows()}}; });
  TryAdd(report, [&] { return Views(store); });
  return report;
}

Json TableHistory(FileSystem& fs, const TableRef& ref) {
  const paimon::Store store = OpenTable(fs, ref);
  std::map<int64_t, Json> commits;
  const int64_t latest = store.LatestSnapshotId().value_or(0);
  for (int64_t id = store.EarliestSnapshotId().value_or(1); id <= latest; ++id) {
    if (const auto snapshot = store.FindSnapshot(id))
      commits[id] = Commit(*snapshot, /*expired=*/false);
  }
  for (const paimon::Tag& tag : paimon::ListTags(store)) {
    Json& commit =
        commits.try_emplace(tag.snapshot.id, Commit(tag.snapshot, /*expired=*/true)).first->second;
    commit["tags"].push_back(tag.name);
  }
  Json snapshots = Json::array();
  for (auto& [id, commit] : commits) snapshots.push_back(std::move(commit));
  return {{"table", FullName(Locate(ref))}, {"snapshots", std::move(snapshots)}};
}

}  // namespace lakepact::app
