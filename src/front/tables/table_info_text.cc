#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "front/tables/table_info.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/base/text_table.h"

namespace lakepact::app {
namespace {

std::string Text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.is_null() ? "" : ExactJsonText(value);
  std::string text;
  for (const Json& item : value) text += (text.empty() ? "" : ", ") + Text(item);
  return text;
}

// A line for each of `items`, with a column for each of the `keys` that any of them has.
std::string Tabulate(const Json& items, std::vector<std::string> keys) {
  const auto cell = [](const Json& item, const std::string& key) {
    return item.value(key, Json());
  };
  std::erase_if(keys, [&](const std::string& key) {
    return std::ranges::all_of(items,
                               [&](const Json& item) { return Text(cell(item, key)).empty(); });
  });
  TextTable::Row header = keys;
  for (std::string& title : header) std::ranges::replace(title, '_', ' ');
  TextTable table(std::move(header));
  for (const Json& item : items) {
    TextTable::Row row;
    for (const std::string& key : keys) {
      if (cell(item, key).is_number()) table.AlignRight(row.size());
      row.push_back(Text(cell(item, key)));
    }
    table.Add(std::move(row));
  }
  return table.Take();
}

std::string ViewText(const Json& report) {
  const std::string path = Text(report["iceberg_metadata"]);
  if (report["iceberg_behind"] != true) return path.empty() ? "none" : path + " (up to date)";
  constexpr const char* kAdvice = "behind: run lakepact table publish";
  if (path.empty()) return kAdvice;
  return fmt::format("{} (at snapshot {}, {})", path, Text(report["iceberg_snapshot_id"]), kAdvice);
}

// In the largest unit that gives a whole number.
std::string WholeDuration(const Json& value) {
  const auto millis = value.get<int64_t>();
  for (const auto& [unit, size] : {std::pair("day", 86'400'000), std::pair("hour", 3'600'000),
                                   std::pair("minute", 60'000), std::pair("second", 1000)}) {
    if (millis >= size && millis % size == 0) return Counted(millis / size, unit);
  }
  return Counted(millis, "millisecond");
}

std::string HistoryText(const Json& report) {
  const Json& upkeep = report["upkeep"];
  if (upkeep.is_null()) return "";
  if (upkeep["automatic"] == false) {
    return fmt::format("all kept; to expire it: lakepact table maintain {} --automatic on",
                       Text(report["table"]));
  }
  return fmt::format("expires after {} or beyond {}, but never within {}",
                     WholeDuration(upkeep["time_retained_ms"]),
                     Counted(upkeep["max_snapshots"].get<int64_t>(), "snapshot"),
                     WholeDuration(upkeep["grace_period_ms"]));
}

}  // namespace

std::string ListWarehouseText(const Json& report) {
  if (report["tables"].empty()) return Printable(Text(report["warehouse"])) + " has no tables\n";
  return Tabulate(report["tables"],
                  {"table", "primary_key", "partition_by", "snapshot_id", "committed_at", "error"});
}

std::string DescribeTableText(const Json& report) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<14}{}\n", label, Printable(value));
  };
  const auto at = [&](const char* key) { return Text(report[key]); };
  line("table", at("table"));
  line("location", at("location"));
  line("comment", at("comment"));
  line("primary key", at("primary_key"));
  line("partition by", at("partition_by"));
  line("snapshot", report["snapshot_id"].is_null()
                       ? "none"
                       : fmt::format("{}, committed at {}", at("snapshot_id"), at("committed_at")));
  line("rows", report["rows"].is_null() ? "unknown" : at("rows"));
  line("files", fmt::format("{}, with {} bytes and {} stored rows", at("files"), at("bytes"),
                            at("stored_rows")));
  if (!report["partition_by"].empty()) line("partitions", at("partitions"));
  if (!report["primary_key"].empty()) line("buckets", at("buckets"));
  line("Iceberg view", ViewText(report));
  line("history", HistoryText(report));
  for (const Json& problem : report["problems"]) line("problem", Text(problem));

  text += "\n" + Tabulate(report["columns"], {"id", "name", "type", "description"});
  if (!report["primary_key"].empty() && !report["levels"].empty()) {
    text += "\n" + Tabulate(report["levels"], {"level", "files", "bytes", "stored_rows"});
  }
  if (!report["holds"].empty()) {
    text += "\n" + Tabulate(report["holds"], {"reader", "kind", "since_snapshot", "snapshots",
                                              "files", "updated_at"});
  }
  if (report["options"].empty()) return text;
  TextTable options({"option", "value"});
  for (const auto& option : report["options"].items())
    options.Add({option.key(), Text(option.value())});
  return text + "\n" + options.Take();
}

std::string TableHistoryText(const Json& report) {
  Json snapshots = report["snapshots"];
  if (snapshots.empty()) return Printable(Text(report["table"])) + " has no snapshots\n";
  for (Json& snapshot : snapshots) {
    snapshot["change"] = Json(snapshot["stored_rows_change"]);
    snapshot["version"] = Json(snapshot["contract_version"]);
    snapshot["expired"] = snapshot["expired"] == true ? "yes" : "";
  }
  return Tabulate(snapshots, {"snapshot_id", "kind", "committed_at", "stored_rows", "change",
                              "run_id", "contract", "version", "tags", "expired"});
}

}  // namespace lakepact::app
