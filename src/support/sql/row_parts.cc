#include "support/sql/row_parts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/base/text.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

bool LooksAtOtherRows(const Json& node) {
  const std::string kind = TextAt(node, "class");
  return kind == "SUBQUERY" || kind == "WINDOW" ||
         (node.is_structured() && std::ranges::any_of(node, LooksAtOtherRows));
}

// The operands that are evaluated for every row for which the node is, and whose errors are its.
std::vector<const Json*> EagerOperands(const Json& node) {
  const std::string type = TextAt(node, "type");
  std::vector<const Json*> operands;
  if (type == "OPERATOR_TRY") return operands;
  for (const char* const key : {"child", "left", "right", "input", "lower", "upper"}) {
    if (HasItems(node, key)) operands.push_back(&node[key]);
  }
  for (const char* const key : {"children", "partitions", "orders"}) {
    if (!HasItems(node, key)) continue;
    for (const Json& each : node[key]) {
      const Json& operand = each.contains("expression") ? each["expression"] : each;
      if (TextAt(operand, "class") != "LAMBDA") operands.push_back(&operand);
    }
  }
  if (type == "OPERATOR_COALESCE") {
    operands.resize(std::min<size_t>(operands.size(), 1));
  }
  return operands;
}

void AddOwnParts(Connection& connection, const Json& node, std::vector<std::string>& parts) {
  if (LooksAtOtherRows(node)) {
    for (const Json* const operand : EagerOperands(node)) AddOwnParts(connection, *operand, parts);
  } else if (const std::string kind = TextAt(node, "class");
             kind != "CONSTANT" && kind != "COLUMN_REF" && kind != "STAR") {
    parts.push_back(ExpressionToSql(connection, node));
  }
}

// SQL on the call's arguments, as `$1` and `$2`, that is true where it raises. Empty if unknown.
std::string_view RaisesWhen(const Json& call) {
  const std::string name = FunctionName(call);
  const size_t arguments = HasItems(call, "children") ? call["children"].size() : 0;
  if (arguments == 2 && name == "strptime") {
    return "$1 IS NOT NULL AND try_strptime($1, $2) IS NULL";
  }
  if (arguments > 0 && (name == "->>" || name.starts_with("json_extract") || name == "json_type" ||
                        name == "json_keys" || name == "json_array_length")) {
    return "NOT json_valid($1)";
  }
  if (arguments != 1) return {};
  if (name == "sqrt") return "$1 < 0";
  if (name == "ln" || name == "log" || name == "log2" || name == "log10") return "$1 <= 0";
  if (name == "asin" || name == "acos") return "$1 NOT BETWEEN -1 AND 1";
  return {};
}

class ErrorGuesser {
 public:
  explicit ErrorGuesser(Connection& connection) : connection_(connection) {}

  std::vector<std::string> Conditions(const Json& node) {
    if (TextAt(node, "class") == "CASE") return OfBranches(node);
    std::vector<std::string> conditions;
    for (const Json* const operand : EagerOperands(node)) {
      conditions.append_range(Conditions(*operand));
    }
    if (TextAt(node, "class") == "CAST" && node["try_cast"] == false) {
      Json tried = node;
      tried["try_cast"] = true;
      conditions.push_back(Spell("$1 IS NOT NULL AND $2 IS NULL", {node["child"], tried}));
    } else if (const std::string_view sql = RaisesWhen(node); !sql.empty()) {
      const std::vector<Json> arguments(node["children"].begin(), node["children"].end());
      conditions.push_back(Spell(sql, arguments));
    }
    return conditions;
  }

 private:
  std::vector<std::string> OfBranches(const Json& node) {
    std::vector<std::string> conditions;
    std::string earlier = "CASE";
    for (const Json& branch : node["case_checks"]) {
      const std::string when = ExpressionToSql(connection_, branch["when_expr"]);
      for (const std::string& each : Conditions(branch["then_expr"])) {
        conditions.push_back(fmt::format("{} WHEN {} THEN {} END", earlier, when, each));
      }
      earlier += fmt::format(" WHEN {} THEN false", when);
    }
    for (const std::string& each : Conditions(node["else_expr"])) {
      conditions.push_back(fmt::format("{} ELSE {} END", earlier, each));
    }
    return conditions;
  }

  std::string Spell(std::string_view sql, const std::vector<Json>& arguments) {
    return ExpressionToSql(connection_, ParseExpression(connection_, sql, arguments));
  }

  Connection& connection_;
};

void AddNames(const Json& node, std::set<std::string>& names) {
  if (!node.is_structured()) return;
  const std::string kind = TextAt(node, "class");
  if (kind == "STAR" || kind == "POSITIONAL_REFERENCE") names.insert("*");
  // The `a` of `a.f()`.
  if (kind == "FUNCTION") {
    names.insert({AsciiLower(TextAt(node, "schema")), AsciiLower(TextAt(node, "catalog"))});
  }
  if (kind == "COLUMN_REF") {
    for (const Json& part : node["column_names"]) names.insert(AsciiLower(part.get<std::string>()));
    // A table's name, alone, stands for its whole row.
    if (node["column_names"].size() == 1) {
      names.insert(AsciiLower(node["column_names"][0].get<std::string>()) + ".*");
    }
  }
  for (const Json& child : node) AddNames(child, names);
}

}  // namespace

std::optional<std::string> OwnRowPart(Connection& connection, const std::string& expression) {
  const Json tree = ParseExpression(connection, expression);
  if (!LooksAtOtherRows(tree)) return expression;
  std::vector<std::string> parts;
  AddOwnParts(connection, tree, parts);
  if (parts.empty()) return std::nullopt;
  return fmt::format("hash({})", fmt::join(parts, ", "));
}

std::vector<std::string> LikelyErrors(Connection& connection, const Json& expression) {
  return ErrorGuesser(connection).Conditions(expression);
}

std::set<std::string> NamesIn(const Json& expression) {
  std::set<std::string> names;
  AddNames(expression, names);
  return names;
}

}  // namespace lakepact::sql
