#include "support/sql/condition_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "support/base/json.h"
#include "support/base/text.h"
#include "support/sql/restricted.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

// Each gives null for a null argument.
constexpr auto kStrictFunctions = std::to_array<std::string_view>(
    {"lower", "upper", "trim", "length", "starts_with", "ends_with", "contains", "~~", "!~~", "~~*",
     "!~~*", "+", "-", "*", "/", "%"});
constexpr auto kListTests =
    std::to_array<std::string_view>({"list_contains", "array_contains", "list_has", "array_has"});

struct Comparison {
  Json column;
  std::string path;
  std::vector<std::string> constants;
  bool is_negated = false;
};

RestrictedSql Parse(Connection& connection, std::string_view text) {
  try {
    RestrictedSql parsed = ParseRestricted(connection, text, {});
    if (!parsed.is_query) return parsed;
  } catch (const Error& error) {
    if (error.code() != codes::kSqlRefused) throw;
  }
  throw Error(codes::kInvalidSql, "the condition must be one expression on the row's own columns",
              "write what would follow WHERE, such as: id = 7 AND day < '2024-01-31'");
}

bool IsColumn(const Json& node) { return TextAt(node, "class") == "COLUMN_REF"; }

std::string PathOf(const Json& column) {
  const auto names = column["column_names"].get<std::vector<std::string>>();
  return AsciiLower(fmt::to_string(fmt::join(names, ".")));
}

// Of text or of a whole number.
std::optional<std::string> ConstantOf(const Json& node) {
  if (TextAt(node, "class") == "CAST" && node["cast_type"]["id"] == "VARCHAR") {
    return ConstantOf(node["child"]);
  }
  if (TextAt(node, "class") != "CONSTANT") return std::nullopt;
  const Json& value = node["value"];
  const std::string type = TextAt(value["type"], "id");
  if (type == "VARCHAR") return TextAt(value, "value");
  if (type == "INTEGER" || type == "BIGINT") return ExactJsonText(value["value"]);
  return std::nullopt;
}

std::optional<Comparison> Compare(const Json& column, std::span<const Json> others, bool negated) {
  if (!IsColumn(column)) return std::nullopt;
  Comparison comparison{.column = column, .path = PathOf(column), .is_negated = negated};
  for (const Json& other : others) {
    std::optional<std::string> constant = ConstantOf(other);
    if (!constant) return std::nullopt;
    comparison.constants.push_back(*std::move(constant));
  }
  return comparison;
}

std::optional<Comparison> AsComparison(const Json& node) {
  const std::string type = TextAt(node, "type");
  if (type == "COMPARE_EQUAL" || type == "COMPARE_NOTEQUAL") {
    const bool is_mirrored = !IsColumn(node["left"]);
    return Compare(node[is_mirrored ? "right" : "left"], {&node[is_mirrored ? "left" : "right"], 1},
                   type == "COMPARE_NOTEQUAL");
  }
  const bool tests_list = std::ranges::contains(kListTests, FunctionName(node));
  if (!tests_list && type != "COMPARE_IN" && type != "COMPARE_NOT_IN" &&
      type != "OPERATOR_IS_NULL" && type != "OPERATOR_IS_NOT_NULL") {
    return std::nullopt;
  }
  if (!HasItems(node, "children")) return std::nullopt;
  const std::span<const Json> operands = node["children"].get_ref<const Json::array_t&>();
  auto comparison = Compare(operands[0], operands.subspan(1), type == "COMPARE_NOT_IN");
  if (comparison && tests_list) comparison->path += "[]";
  return comparison;
}

bool IsStrict(const Json& node) {
  const std::string kind = TextAt(node, "class");
  const std::string type = TextAt(node, "type");
  if (kind == "FUNCTION") return std::ranges::contains(kStrictFunctions, FunctionName(node));
  if (kind == "OPERATOR") return type == "OPERATOR_NOT" || type.ends_with("_IN");
  if (kind == "COMPARISON") return !type.contains("DISTINCT");
  return kind != "CASE";
}

void Collect(const Json& node, bool negated, ConditionParts& parts) {
  if (!node.is_structured()) return;
  parts.is_strict = parts.is_strict && IsStrict(node);
  if (const std::optional<Comparison> comparison = AsComparison(node)) {
    parts.compared.insert(comparison->path);
    for (const std::string& constant : comparison->constants) {
      if (negated == comparison->is_negated) parts.wanted.emplace(comparison->path, constant);
    }
  } else if (IsColumn(node)) {
    parts.computed.insert(PathOf(node));
  } else if (TextAt(node, "class") == "LAMBDA" && !ConstantOf(node["expr"])) {
    // A lambda's parameters are not columns. An arrow with a constant on its right is no lambda,
    // but the operator on JSON.
    ConditionParts parameters;
    ConditionParts body;
    Collect(node["lhs"], negated, parameters);
    Collect(node["expr"], negated, body);
    body.computed.merge(body.compared);
    for (const std::string& path : body.computed) {
      if (!parameters.computed.contains(path.substr(0, path.find('.'))))
        parts.computed.insert(path);
    }
  } else {
    const bool negates = TextAt(node, "type") == "OPERATOR_NOT";
    for (const Json& child : node) Collect(child, negated != negates, parts);
  }
}

void Rewrite(Connection& connection, Json& node, const Respell& respell) {
  if (!node.is_structured()) return;
  const std::optional<Comparison> comparison = AsComparison(node);
  if (!comparison) {
    for (Json& child : node) Rewrite(connection, child, respell);
    return;
  }
  std::vector<Json> arguments = {comparison->column};
  std::vector<std::string> places;
  Json literal = ParseExpression(connection, "''");
  for (const std::string& constant : comparison->constants) {
    for (const std::string& value : respell(comparison->path, constant)) {
      literal["value"]["value"] = value;
      arguments.push_back(literal);
      places.push_back(fmt::format("${}", arguments.size()));
    }
  }
  if (places.empty()) return;
  const std::string list = fmt::to_string(fmt::join(places, ", "));
  node =
      ParseExpression(connection,
                      comparison->path.ends_with("[]")
                          ? fmt::format("list_has_any($1, [{}])", list)
                          : fmt::format("$1 {}IN ({})", comparison->is_negated ? "NOT " : "", list),
                      arguments);
}

}  // namespace

std::set<std::string> ConditionParts::Columns() const {
  std::set<std::string> columns;
  for (const auto* const paths : {&compared, &computed}) {
    for (const std::string& path : *paths) columns.insert(path.substr(0, path.find_first_of(".[")));
  }
  return columns;
}

ConditionParts SplitCondition(std::string_view text) {
  Database database{Database::Options()};
  Connection connection(database);
  const RestrictedSql parsed = Parse(connection, text);
  ConditionParts parts{.text = parsed.text, .has_wildcard = parsed.has_wildcard};
  Collect(ParseExpression(connection, parsed.text), /*negated=*/false, parts);
  return parts;
}

std::string RespellCondition(std::string_view text, const Respell& respell) {
  Database database{Database::Options()};
  Connection connection(database);
  Json tree = ParseExpression(connection, Parse(connection, text).text);
  Rewrite(connection, tree, respell);
  return ExpressionToSql(connection, tree);
}

}  // namespace lakepact::sql
