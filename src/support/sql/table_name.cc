#include "support/sql/table_name.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/base/text.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

constexpr const char* kIcebergUsage =
    "write iceberg('PATH'), with at most one of snapshot => ID, tag => 'NAME' and as_of => 'TIME', "
    "and relocate => true for a table that was moved";

// The text of `form`, in which {} stands for the constant `expression`.
std::string Evaluate(Connection& connection, const Json& expression, std::string_view what,
                     fmt::format_string<std::string> form = "({})") {
  const std::string value = fmt::format(form, ExpressionToSql(connection, expression));
  std::string text =
      connection.QueryText(fmt::format("SELECT coalesce(CAST({} AS VARCHAR), '')", value), {});
  if (!text.empty()) return text;
  throw Error(codes::kInvalidSql, fmt::format("the query has a bad value for {}", what),
              "give a snapshot as its id, a tag as 'NAME', and a time as '2024-01-31 08:00:00'");
}

int64_t EvaluateId(Connection& connection, const Json& expression) {
  const std::string text = Evaluate(connection, expression, "a snapshot");
  if (const std::optional<int64_t> id = ParseInt64(text)) return *id;
  throw Error(codes::kInvalidSql, fmt::format("\"{}\" is not a snapshot's id", text));
}

int64_t EvaluateTime(Connection& connection, const Json& expression) {
  const std::string millis =
      Evaluate(connection, expression, "a time",
               "floor(epoch_us(TRY_CAST(({}) AS TIMESTAMPTZ)) / 1000)::BIGINT");
  return ParseInt64(millis).value_or(0);
}

TableName ReadWarehouseTable(Connection& connection, const Json& node) {
  TableName table{.name = TextAt(node, "table_name")};
  if (const std::string database = TextAt(node, "schema_name"); !database.empty()) {
    table.name.insert(0, database + ".");
  }
  if (const std::string catalog = TextAt(node, "catalog_name"); !catalog.empty()) {
    throw Error(codes::kInvalidSql, fmt::format("{}.{} has too many parts", catalog, table.name),
                "name a table as DB.NAME, and its warehouse with --warehouse");
  }
  if (!HasItems(node, "at_clause")) return table;
  const Json& value = node["at_clause"]["expr"];
  if (TextAt(node["at_clause"], "unit") == "TIMESTAMP") {
    table.as_of_millis = EvaluateTime(connection, value);
  } else if (Evaluate(connection, value, "a version", "typeof(({}))") == "VARCHAR") {
    table.tag = Evaluate(connection, value, "a tag");
  } else {
    table.snapshot_id = EvaluateId(connection, value);
  }
  return table;
}

TableName ReadIcebergCall(Connection& connection, const Json& node) {
  TableName table{.is_iceberg = true};
  const auto misused = [] {
    return Error(codes::kInvalidSql, "iceberg() does not take these arguments", kIcebergUsage);
  };
  for (const Json& argument : node["function"]["children"]) {
    const std::string key = AsciiLower(TextAt(argument, "alias"));
    const bool at_present = !table.snapshot_id && !table.tag && !table.as_of_millis;
    if (key.empty() && table.name.empty()) {
      table.name = Evaluate(connection, argument, "a path");
    } else if (key == "relocate") {
      table.relocate = Evaluate(connection, argument, key, "TRY_CAST(({}) AS BOOLEAN)") == "true";
    } else if (key == "snapshot" && at_present) {
      table.snapshot_id = EvaluateId(connection, argument);
    } else if (key == "tag" && at_present) {
      table.tag = Evaluate(connection, argument, "a tag");
    } else if (key == "as_of" && at_present) {
      table.as_of_millis = EvaluateTime(connection, argument);
    } else {
      throw misused();
    }
  }
  if (table.name.empty() || TextAt(node, "with_ordinality") == "WITH_ORDINALITY") throw misused();
  return table;
}

}  // namespace

std::optional<TableName> ReadTableName(Connection& connection, const Json& node,
                                       const std::set<std::string>& defined) {
  const std::string type = TextAt(node, "type");
  if (type == "SHOW_REF" && !HasItems(node, "query")) {
    throw Error(codes::kInvalidSql, "a query cannot list tables", "use lakepact table list");
  }
  if (type == "TABLE_FUNCTION") {
    const std::string function = FunctionName(node["function"]);
    if (function == "iceberg") return ReadIcebergCall(connection, node);
    if (!IsPureTableFunction(function)) {
      throw Error(codes::kInvalidSql, fmt::format("a query cannot call {}()", function),
                  "read a warehouse's table as DB.NAME, or an Iceberg table as iceberg('PATH')");
    }
  }
  if (type != "BASE_TABLE") return std::nullopt;
  // `recurring` is how a recursive query names all its rows so far.
  const std::string database = AsciiLower(TextAt(node, "schema_name"));
  if ((database.empty() || database == "recurring") &&
      defined.contains(AsciiLower(TextAt(node, "table_name")))) {
    return std::nullopt;
  }
  return ReadWarehouseTable(connection, node);
}

}  // namespace lakepact::sql
