#include "run/plan/stored_freshness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>

#include "run/plan/table_freshness.h"
#include "support/base/ids.h"
#include "support/base/json.h"
#include "support/sql/database.h"

namespace lakepact::app {
namespace {

// False once the column has been renamed, dropped or masked.
bool CanMeasure(const sink::Memory& memory, const std::vector<std::string>& column) {
  const table::StoredMasks masks = memory.BindingMasks();
  const std::vector<DataField>* fields = &memory.table.value().fields;
  std::string path;
  for (const std::string& name : column) {
    path += (path.empty() ? "" : ".") + name;
    const auto index = FindField(*fields, name);
    if (!index || masks.contains(path)) return false;
    fields = &(*fields)[*index].type.children;
  }
  return !column.empty();
}

// Nullopt for a table without rows.
std::optional<bool> HasRowSince(const sink::StoredTarget& stored,
                                const std::vector<std::string>& column, int64_t since_ms) {
  const std::vector<DataField>& fields = stored.memory().table.value().fields;
  sql::TableSource rows =
      stored.ReadTable(RowsSince(fields[FindField(fields, column.front()).value()], since_ms));
  if (rows.estimated_rows == 0) return std::nullopt;
  sql::Database database({.memory_limit = int64_t{128} << 20});
  const std::string from = database.AddSource(std::move(rows));
  return sql::Connection(database).QueryText(
             fmt::format("SELECT count(*)::VARCHAR FROM (SELECT 1 FROM {} WHERE TRY_CAST({} AS "
                         "TIMESTAMPTZ) >= to_timestamp({}) LIMIT 1)",
                         from, fmt::join(column | std::views::transform(sql::QuoteIdentifier), "."),
                         since_ms / 1000),
             {}) != "0";
}

}  // namespace

std::string RecordFreshness(const contract::Contract& contract, const contract::Asset& asset) {
  Json levels = Json::array();
  for (const rules::Freshness& level : rules::ListFreshness(contract, asset))
    levels.push_back({{"rule", level.rule}, {"column", level.column}, {"ms", level.limit_ms}});
  return levels.empty() ? "" : JsonText(levels);
}

std::vector<rules::Freshness> RecallFreshness(const sink::StoredTarget& stored) {
  if (!stored.memory().table) return {};
  const auto& options = stored.memory().table->options;
  const auto option = options.find(table::kFreshnessOption);
  if (option == options.end()) return {};
  try {
    std::vector<rules::Freshness> levels;
    for (const Json& level : ReadJson(option->second))
      levels.push_back({level.at("rule"), level.at("column"), level.at("ms")});
    return levels;
  } catch (const Json::exception&) {
    throw Error(codes::kCorrupt,
                fmt::format("the table's option {} cannot be read", table::kFreshnessOption));
  }
}

std::string DescribeStaleness(const sink::StoredTarget& stored, const rules::Freshness& level,
                              int64_t loaded_ms) {
  const int64_t since_ms = std::max<int64_t>(NowMillis() - level.limit_ms, 0);
  const std::optional<bool> has_row = CanMeasure(stored.memory(), level.column)
                                          ? HasRowSince(stored, level.column, since_ms)
                                          : std::nullopt;
  if (has_row.value_or(loaded_ms >= since_ms)) return "";
  const std::string limit = rules::LengthOfTime(static_cast<double>(level.limit_ms) / 1000);
  if (!has_row) return fmt::format("nothing was loaded for over {} ({})", limit, level.rule);
  return fmt::format("the newest {} is over {} old ({})", fmt::join(level.column, "."), limit,
                     level.rule);
}

}  // namespace lakepact::app
