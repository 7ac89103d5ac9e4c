#include "support/sql/guards.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/base/json.h"
#include "support/base/text.h"
#include "support/sql/limit_functions.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

// These recurse into a document, or give a result that grows with the square of its depth.
constexpr auto kDeepFunctions = std::to_array<std::string_view>(
    {"json_contains", "json_group_structure", "json_merge_patch", "json_pretty", "json_structure",
     "json_tree", "variant_extract", "variant_normalize", "variant_to_parquet_variant",
     "variant_typeof"});
// So do these, with a path that descends to any depth.
constexpr auto kPathFunctions = std::to_array<std::string_view>(
    {"->>", "json_extract", "json_extract_path", "json_extract_path_text", "json_extract_string",
     "json_value"});
constexpr int kItemBytes = 8;

// An integer as it is; a timestamp or an interval in seconds.
std::string Number(std::string_view argument) {
  return fmt::format(
      "coalesce(TRY_CAST({0} AS DOUBLE), epoch(TRY_CAST({0} AS TIMESTAMP)), "
      "epoch(TRY_CAST({0} AS INTERVAL)))",
      argument);
}

std::string SeriesBytes(size_t arguments) {
  return fmt::format("({} - {}) / nullif({}, 0) * {}", Number(arguments == 1 ? "$1" : "$2"),
                     arguments == 1 ? "0" : Number("$1"), arguments < 3 ? "1" : Number("$3"),
                     kItemBytes);
}

std::string WidthBytes(std::string_view pattern) {
  return fmt::format("list_sum(CAST(regexp_extract_all($1, '{}', 1) AS DOUBLE[]))", pattern);
}

// SQL for the size of a call's result, where an argument's value sets that. Otherwise empty.
std::string ResultBytes(std::string_view name, size_t arguments) {
  if (arguments == 0) return {};
  if (name == "range" || name == "generate_series") return SeriesBytes(arguments);
  if (name == "printf") return WidthBytes(R"(%[-+ #.\d]*?(\d{6,}))");
  if (name == "format") return WidthBytes(R"(\{[^{}]*?(\d{6,}))");
  if (arguments == 1) return {};
  constexpr std::string_view kCount = "TRY_CAST($2 AS DOUBLE)";
  if (name == "lpad" || name == "rpad") return std::string(kCount);
  if (name == "bitstring") return fmt::format("{} / 8", kCount);
  if (name == "list_resize" || name == "array_resize") {
    return fmt::format("{} * {}", kCount, kItemBytes);
  }
  if (name != "repeat") return {};
  return fmt::format("{} * strlen(CAST($1 AS VARCHAR)) * if(typeof($1) LIKE '%]', {}, 1)", kCount,
                     kItemBytes / 2);
}

// Text and null take their type from the function, but only if they are written in place.
bool IsUntyped(const Json& node) {
  return TextAt(node, "class") == "CONSTANT" &&
         (node["value"]["is_null"] == true || node["value"]["type"]["id"] == "VARCHAR");
}

bool IsDeepPath(const Json& node) {
  if (TextAt(node, "class") != "CONSTANT") return false;
  const std::string path = TextAt(node["value"], "value");
  return path.starts_with('$') && (path.contains("..") || path.contains("**"));
}

// The parser takes the `a` of `a.f(b)` for a schema.
void MakeReceiverAnArgument(Json& call) {
  const std::string schema = TextAt(call, "schema");
  if (schema.empty() || EqualsIgnoreAsciiCase(schema, "main")) return;
  Json names = Json::array({schema});
  if (!TextAt(call, "catalog").empty()) names.insert(names.begin(), call["catalog"]);
  const Json column = {
      {"class", "COLUMN_REF"}, {"type", "COLUMN_REF"}, {"alias", ""}, {"column_names", names}};
  call["children"].insert(call["children"].begin(), column);
  call["schema"] = "";
  call["catalog"] = "";
}

class Guard {
 public:
  explicit Guard(Connection& connection) : connection_(connection) {}

  int changes() const { return changes_; }

  void Visit(Json& node) {
    if (!node.is_structured()) return;
    if (TextAt(node, "type") == "TABLE_FUNCTION") {
      // As a table, `range` gives its rows a few at a time.
      Visit(node["function"]["children"]);
      return GuardDepth(node["function"]);
    }
    for (const auto& child : node.items()) {
      if (child.key() == "select_list") {
        for (Json& column : child.value()) VisitColumn(column);
      } else {
        Visit(child.value());
      }
    }
    if (node.contains("class")) VisitExpression(node);
  }

 private:
  // A column without a name is called after its SQL.
  void VisitColumn(Json& column) {
    const Json written = column;
    const int before = changes_;
    Visit(column);
    if (changes_ == before || !TextAt(column, "alias").empty() || Expands(written)) return;
    column["alias"] = ExpressionToSql(connection_, written);
  }

  static bool Expands(const Json& column) {
    return ExactJsonText(column).contains(R"("class":"STAR")");
  }

  void VisitExpression(Json& node) {
    const std::string kind = TextAt(node, "class");
    if (TextAt(node, "type") == "OPERATOR_TRY") {
      GuardTry(node);
    } else if (kind == "CAST" && ExactJsonText(node["cast_type"]).contains(R"("id":"VARIANT")")) {
      RequireShallow(node["child"]);
    } else if (kind == "LAMBDA" && IsDeepPath(node["expr"])) {
      RequireShallow(node["lhs"]);
    } else if (kind == "FUNCTION") {
      GuardDepth(node);
      GuardSize(node);
    }
  }

  // TRY has two faults. After an error it evaluates row by row into a vector of one value, which
  // CASE and COALESCE overrun; a function around its operand gives them a whole vector. And where
  // it is evaluated for only some rows, as in a CASE, it mixes them up; the body of a lambda is
  // always evaluated for all of the rows that it is given.
  void GuardTry(Json& node) {
    Wrap(node,
         "list_extract(list_transform([0], lambda _lakepact_unused: "
         "TRY(list_extract(list_value($1), 1))), 1)",
         std::vector<Json>(1, node["children"][0]));
  }

  void GuardDepth(Json& call) {
    const std::string name = FunctionName(call);
    Json& arguments = call["children"];
    const bool descends =
        std::ranges::contains(kPathFunctions, name) && std::ranges::any_of(arguments, IsDeepPath);
    if (!descends && !std::ranges::contains(kDeepFunctions, name)) return;
    MakeReceiverAnArgument(call);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (i == 0 || !IsUntyped(arguments[i])) RequireShallow(arguments[i]);
    }
  }

  void GuardSize(Json& call) {
    const std::string name = FunctionName(call);
    if (ResultBytes(name, /*arguments=*/2).empty()) return;
    MakeReceiverAnArgument(call);
    std::vector<Json> arguments(call["children"].begin(), call["children"].end());
    const std::string bytes = ResultBytes(name, arguments.size());
    if (bytes.empty()) return;
    // The check must come before the call, so it goes into an argument; any of them will do.
    size_t carrier = arguments.size() - 1;
    while (carrier > 0 && IsUntyped(arguments[carrier])) --carrier;
    const std::string checked =
        fmt::format("CASE WHEN {}({}) THEN ${} END", kFitsFunction, bytes, carrier + 1);
    Wrap(call["children"][carrier], checked, std::move(arguments));
  }

  void RequireShallow(Json& node) {
    Wrap(node, fmt::format("CASE WHEN {}(CAST($1 AS VARCHAR)) THEN $1 END", kShallowFunction), {});
  }

  // Without `arguments`, `$1` is the node itself.
  void Wrap(Json& node, std::string_view sql, std::vector<Json> arguments) {
    if (arguments.empty()) arguments.push_back(node);
    const std::string alias = TextAt(node, "alias");
    node = ParseExpression(connection_, sql, arguments);
    node["alias"] = alias;
    ++changes_;
  }

  Connection& connection_;
  int changes_ = 0;
};

}  // namespace

bool AddGuards(Connection& connection, Json& tree) {
  Guard guard(connection);
  guard.Visit(tree);
  return guard.changes() > 0;
}

}  // namespace lakepact::sql
