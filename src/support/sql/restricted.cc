#include "support/sql/restricted.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "support/base/json.h"
#include "support/base/text.h"
#include "support/sql/errors.h"
#include "support/sql/find_trend.h"
#include "support/sql/guards.h"
#include "support/sql/spellings.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

constexpr std::array<std::string_view, 8> kRefusedFunctions = {
    "current_setting", "getenv",   "json_serialize_plan", "nextval", "read_blob", "read_text",
    "sleep_ms",        "write_log"};
constexpr std::array<std::string_view, 5> kCountingFunctions = {
    "approx_count_distinct", "count", "count_if", "count_star", "countif"};

[[noreturn]] void Refuse(std::string_view what) {
  throw Error(codes::kSqlRefused, fmt::format("a contract's SQL may not {}", what),
              "write one SELECT over the contract's own table, or one expression");
}

// A quoted file name is a table name to the parser.
bool LooksLikeFile(std::string_view name) { return name.find_first_of("./\\") != name.npos; }

class Inspector {
 public:
  Inspector(RestrictedSql& result, const std::set<std::string>& known_tables)
      : result_(result), known_tables_(known_tables) {}

  void Visit(Json& node, std::set<std::string> defined) {
    if (node.is_object()) {
      if (node.contains("cte_map")) {
        for (const Json& entry : node["cte_map"]["map"]) Define(entry, defined);
      }
      if (node.contains("class")) {
        VisitExpression(node);
      } else {
        VisitTable(node, defined);
      }
    }
    for (Json& child : node) {
      if (child.is_structured() && !child.empty()) Visit(child, defined);
    }
  }

  bool changed() const { return changed_; }

 private:
  static void Define(const Json& entry, std::set<std::string>& defined) {
    const std::string name = AsciiLower(TextAt(entry, "key"));
    if (LooksLikeFile(name)) Refuse(fmt::format("name the file \"{}\"", name));
    defined.insert(name);
  }

  void VisitExpression(const Json& node) {
    const std::string kind = TextAt(node, "class");
    if (kind == "SUBQUERY" || kind == "WINDOW") result_.looks_at_other_rows = true;
    if (kind == "STAR" || kind == "POSITIONAL_REFERENCE") result_.has_wildcard = true;
    if (kind == "COLUMN_REF") {
      for (const Json& part : node["column_names"]) {
        result_.names.insert(AsciiLower(part.get<std::string>()));
      }
      // A table's own name stands for its whole row.
      last_names_.insert(AsciiLower(node["column_names"].back().get<std::string>()));
    }
    if (std::ranges::contains(kRefusedFunctions, FunctionName(node))) {
      Refuse(fmt::format("call {}()", FunctionName(node)));
    }
    NoteRowReferences();
  }

  void VisitTable(Json& node, const std::set<std::string>& defined) {
    const std::string type = TextAt(node, "type");
    if (type == "SHOW_REF") Refuse("describe or summarise a table");
    if (HasItems(node, "column_name_alias")) result_.has_wildcard = true;
    if (HasItems(node, "using_columns")) {
      for (const Json& name : node["using_columns"]) {
        result_.names.insert(AsciiLower(name.get<std::string>()));
      }
    }
    if (TextAt(node, "ref_type") == "NATURAL") result_.has_wildcard = true;
    if (type == "TABLE_FUNCTION") {
      const std::string name = FunctionName(node["function"]);
      if (!IsPureTableFunction(name)) Refuse(fmt::format("call {}()", name));
    }
    if (type != "BASE_TABLE") return;
    DropPath(node);
    const std::string name = AsciiLower(TextAt(node, "table_name"));
    std::string written = name;
    for (const char* const qualifier : {"schema_name", "catalog_name"}) {
      if (TextAt(node, qualifier).empty()) continue;
      written.insert(0, TextAt(node, qualifier) + ".");
      node[qualifier] = "";
      changed_ = true;
    }
    if (!known_tables_.contains(name) && !defined.contains(name)) {
      if (LooksLikeFile(name))
        Refuse(fmt::format("name the file \"{}\"", TextAt(node, "table_name")));
      Refuse(fmt::format("read \"{}\", which is not a table of the contract", written));
    }
    if (known_tables_.contains(name)) result_.tables.insert(name);
    table_names_.insert({name, AsciiLower(TextAt(node, "alias"))});
    NoteRowReferences();
  }

  // One pair of quotes may hold a whole path, as in `project.dataset.table`.
  void DropPath(Json& table) {
    const std::string path = AsciiLower(TextAt(table, "table_name"));
    if (known_tables_.contains(path) || path.find_first_of("/\\") != path.npos) return;
    for (size_t dot = path.find('.'); dot != path.npos; dot = path.find('.', dot + 1)) {
      if (!known_tables_.contains(path.substr(dot + 1))) continue;
      table["table_name"] = path.substr(dot + 1);
      changed_ = true;
      return;
    }
  }

  void NoteRowReferences() {
    const auto names_a_table = [&](const std::string& name) {
      return table_names_.contains(name) || known_tables_.contains(name);
    };
    if (std::ranges::any_of(last_names_, names_a_table)) result_.has_wildcard = true;
  }

  RestrictedSql& result_;
  const std::set<std::string>& known_tables_;
  std::set<std::string> table_names_;
  std::set<std::string> last_names_;
  bool changed_ = false;
};

// No value of a column can reach the result, other than as a choice between constants.
bool OnlyCounts(const Json& node) {
  if (node.is_object()) {
    const std::string kind = TextAt(node, "class");
    if (kind == "COLUMN_REF" || kind == "STAR" || kind == "POSITIONAL_REFERENCE") return false;
    if (kind == "COMPARISON" || TextAt(node, "type").starts_with("OPERATOR_IS_")) return true;
    if (std::ranges::contains(kCountingFunctions, FunctionName(node))) return true;
    if (node.contains("select_list")) return OnlyCounts(node["select_list"]);
    if (node.contains("when_expr")) return OnlyCounts(node["then_expr"]);
  }
  return !node.is_structured() || std::ranges::all_of(node, OnlyCounts);
}

bool IsLoneExpression(const Json& select) {
  return TextAt(select, "type") == "SELECT_NODE" && select["select_list"].size() == 1 &&
         TextAt(select["select_list"][0], "alias").empty() &&
         TextAt(select["from_table"], "type") == "EMPTY" &&
         std::ranges::none_of(
             std::array{"where_clause", "group_expressions", "having", "qualify", "modifiers"},
             [&](const char* clause) { return HasItems(select, clause); });
}

bool StartsLikeAQuery(std::string_view text) {
  const std::string word = AsciiLower(text.substr(0, text.find_first_of(" \t\r\n")));
  return word == "select" || word == "with" || word == "from";
}

}  // namespace

RestrictedSql ParseRestricted(Connection& connection, std::string_view text,
                              const std::set<std::string>& known_tables) {
  if (text.contains('\0')) Refuse("hold a NUL character");
  text = Trim(text);
  while (text.ends_with(';')) text = Trim(text.substr(0, text.size() - 1));
  // The line break ends a trailing comment.
  RestrictedSql result{.text = RespellForDuckDb(text) + "\n"};

  Json tree = ParseTree(connection, result.text);
  result.is_query = !IsSyntaxError(tree) || StartsLikeAQuery(text);
  if (!result.is_query) tree = ParseTree(connection, "SELECT " + result.text);
  if (IsSyntaxError(tree)) throw BindError(TextAt(tree, "error_message"));
  if (tree["error"] == true) Refuse("run anything but a single SELECT");
  if (tree["statements"].empty()) throw Error(codes::kInvalidSql, "the SQL is empty");
  if (tree["statements"].size() > 1) Refuse("run a second statement");

  Json& select = tree["statements"][0]["node"];
  Inspector inspector(result, known_tables);
  inspector.Visit(select, {});
  if (!result.is_query && !IsLoneExpression(select)) {
    throw Error(codes::kInvalidSql, "the SQL is neither a SELECT nor one expression",
                "start it with SELECT, or keep only the condition");
  }
  result.only_counts = OnlyCounts(select);
  result.trend = FindTrend(select);
  // The SELECT around a lone expression is ours, and must give it no name.
  const bool guarded = AddGuards(connection, result.is_query ? select : select["select_list"]);
  if (guarded || inspector.changed() || result.text.contains(';')) {
    result.text = ToSql(connection, select);
    if (!result.is_query) result.text.erase(0, std::string_view("SELECT ").size());
  }
  return result;
}

}  // namespace lakepact::sql
