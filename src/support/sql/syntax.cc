#include "support/sql/syntax.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/base/json.h"
#include "support/base/text.h"

namespace lakepact::sql {
namespace {

// DuckDB would spell 1e3 as 1000.0, which it reads back as a decimal.
void KeepDoubles(Connection& connection, Json& node) {
  if (TextAt(node, "class") == "CONSTANT" && node["value"]["type"]["id"] == "DOUBLE") {
    const std::string alias = TextAt(node, "alias");
    const std::string sql =
        fmt::format("SELECT '{}'::DOUBLE", node["value"]["value"].get<double>());
    node = ParseSelect(connection, sql)["select_list"][0];
    node["alias"] = alias;
  } else if (node.is_structured()) {
    for (Json& child : node) KeepDoubles(connection, child);
  }
}

void FillParameters(Json& node, const std::vector<Json>& arguments) {
  if (TextAt(node, "class") == "PARAMETER") {
    node = arguments.at(ParseInt64(TextAt(node, "identifier")).value() - 1);
    node["alias"] = "";
  } else if (node.is_structured()) {
    for (Json& child : node) FillParameters(child, arguments);
  }
}

}  // namespace

Json ParseTree(Connection& connection, const std::string& sql) {
  Json tree =
      Json::parse(connection.QueryText("SELECT json_serialize_sql($1::VARCHAR)::VARCHAR", {sql}),
                  nullptr, /*allow_exceptions=*/false);
  if (!tree.is_discarded()) return tree;
  throw Error(codes::kInvalidSql, "the SQL has a number that is too large",
              "write infinity as 'inf'::DOUBLE");
}

bool IsSyntaxError(const Json& tree) { return TextAt(tree, "error_type") == "parser"; }

Json ParseSelect(Connection& connection, const std::string& sql) {
  return ParseTree(connection, sql).at("statements").at(0).at("node");
}

std::string ToSql(Connection& connection, Json select) {
  KeepDoubles(connection, select);
  Json tree = {{"error", false}};
  tree["statements"][0]["node"] = std::move(select);
  return connection.QueryText("SELECT json_deserialize_sql($1::JSON)", {ExactJsonText(tree)});
}

std::string ExpressionToSql(Connection& connection, const Json& expression) {
  Json select = ParseSelect(connection, "SELECT 1");
  select["select_list"][0] = expression;
  select["select_list"][0]["alias"] = "";
  return ToSql(connection, std::move(select)).substr(std::string_view("SELECT ").size());
}

Json ParseExpression(Connection& connection, std::string_view sql,
                     const std::vector<Json>& arguments) {
  Json expression = ParseSelect(connection, fmt::format("SELECT {}", sql))["select_list"][0];
  if (!arguments.empty()) FillParameters(expression, arguments);
  return expression;
}

std::string TextAt(const Json& node, std::string_view key) {
  const auto found = node.find(key);
  return found != node.end() && found->is_string() ? found->get<std::string>() : "";
}

bool HasItems(const Json& node, std::string_view key) {
  const auto found = node.find(key);
  return found != node.end() && !found->empty();
}

std::string FunctionName(const Json& node) { return AsciiLower(TextAt(node, "function_name")); }

void ForEachObject(const Json& node, const std::function<void(const Json&)>& visit) {
  if (node.is_object()) visit(node);
  for (const Json& child : node) {
    if (child.is_structured()) ForEachObject(child, visit);
  }
}

bool MovesValues(const Json& node) {
  const std::string type = TextAt(node, "type");
  return type == "SET_OPERATION_NODE" || type == "RECURSIVE_CTE_NODE" || type == "PIVOT" ||
         type == "TABLE_FUNCTION" || type == "POSITIONAL_REFERENCE" || type == "EXPRESSION_LIST" ||
         HasItems(node, "column_name_alias") || HasItems(node, "aliases") ||
         (TextAt(node, "class") == "STAR" && node["columns"] == true);
}

bool IsPureTableFunction(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"generate_series", "json_each", "json_tree", "range", "unnest"});
  return std::ranges::contains(kNames, name);
}

}  // namespace lakepact::sql
