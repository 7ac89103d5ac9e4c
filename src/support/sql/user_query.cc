#include "support/sql/user_query.h"

#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/sql/errors.h"
#include "support/sql/guards.h"
#include "support/sql/pruning.h"
#include "support/sql/syntax.h"
#include "support/sql/table_name.h"

namespace lakepact::sql {
namespace {

using Names = std::set<std::string>;

// The WHERE clause that all the rows of a table go through, if there is one.
struct Filter {
  const Json* condition = nullptr;
  // In lower case: the names that a join's USING merges, which are then no one table's.
  Names merged;
  bool all_merged = false;
};

bool IsOneOf(const std::string& text, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, text);
}

// `default` is a reserved word, and the name of most tables' database. Returns whether it quoted
// the word at which the parser stopped.
bool QuoteDatabaseName(std::string& text, const Json& failure) {
  const std::optional<int64_t> position = ParseInt64(TextAt(failure, "position"));
  if (!position) return false;
  size_t begin = 0;
  for (int64_t characters = 0; characters < *position && begin < text.size(); ++characters) {
    ++begin;
    while (begin < text.size() && (text[begin] & 0xC0) == 0x80) ++begin;
  }
  constexpr std::string_view kWord = "default";
  // The parser may take the word for an expression, and stop only at the dot.
  if (text[begin] == '.' && begin >= kWord.size()) begin -= kWord.size();
  if (AsciiLower(text.substr(begin, kWord.size() + 1)) != "default.") return false;
  text.replace(begin, kWord.size(), QuoteIdentifier(kWord));
  return true;
}

Json ParseUserQuery(Connection& connection, std::string text) {
  if (EscapeInvalidUtf8(text) != text) throw Error(codes::kInvalidSql, "the SQL is not UTF-8");
  Json tree = ParseTree(connection, text);
  while (IsSyntaxError(tree) && QuoteDatabaseName(text, tree)) tree = ParseTree(connection, text);
  if (IsSyntaxError(tree)) throw BindError(TextAt(tree, "error_message"));
  if (tree["error"] == true || tree["statements"].size() > 1) {
    throw Error(codes::kInvalidSql, "a query is one SELECT, and changes nothing",
                "the table commands change tables, and -o writes the result to a file");
  }
  if (tree["statements"].empty()) throw Error(codes::kInvalidSql, "the SQL is empty");
  return std::move(tree["statements"][0]["node"]);
}

// Puts a scan in the place of each table.
class Binder {
 public:
  Binder(Database& database, Connection& connection,
         const std::function<QueryTable(const TableName&)>& open)
      : database_(database), connection_(connection), open_(open) {}

  // `defined` has the names that WITH clauses give here, in lower case.
  void Visit(Json& node, const Names& defined) {
    if (node.is_object() && node.contains("cte_map")) {
      VisitQuery(node, defined);
    } else if (node.is_object() && node.contains("sample")) {
      VisitTable(node, defined, {});
    } else {
      VisitChildren(node, defined, {});
    }
  }

  // A scan has only the table's own name, so `db.name.column` loses its first part.
  void ShortenColumns(Json& node) const {
    if (TextAt(node, "class") == "COLUMN_REF") {
      Json& parts = node["column_names"];
      if (parts.size() > 2 &&
          qualified_.contains(AsciiLower(
              fmt::format("{}.{}", parts[0].get<std::string>(), parts[1].get<std::string>())))) {
        parts.erase(0);
      }
    } else if (node.is_structured()) {
      for (Json& child : node) ShortenColumns(child);
    }
  }

 private:
  void VisitChildren(Json& node, const Names& defined,
                     std::initializer_list<std::string_view> skip) {
    if (!node.is_structured()) return;
    for (const auto& child : node.items()) {
      if (!IsOneOf(child.key(), skip)) Visit(child.value(), defined);
    }
  }

  void VisitQuery(Json& node, Names defined) {
    for (Json& entry : node["cte_map"]["map"]) {
      Visit(entry["value"], defined);
      defined.insert(AsciiLower(TextAt(entry, "key")));
    }
    if (node["type"] == "RECURSIVE_CTE_NODE") {
      Visit(node["left"], defined);
      defined.insert(AsciiLower(TextAt(node, "cte_name")));
      VisitChildren(node, defined, {"cte_map", "left"});
      return;
    }
    if (node.contains("from_table")) {
      // A sample is drawn before the rows are filtered.
      const bool filters = HasItems(node, "where_clause") && !HasItems(node, "sample");
      VisitTable(node["from_table"], defined,
                 {.condition = filters ? &node["where_clause"] : nullptr});
    }
    VisitChildren(node, defined, {"cte_map", "from_table"});
  }

  void VisitTable(Json& node, const Names& defined, Filter filter) {
    if (HasItems(node, "sample") || HasItems(node, "column_name_alias")) filter = {};
    const std::string type = TextAt(node, "type");
    if (type == "JOIN") {
      VisitJoin(node, defined, std::move(filter));
    } else if (const std::optional<TableName> name = ReadTableName(connection_, node, defined)) {
      Replace(node, *name, filter);
    } else {
      VisitChildren(node, defined, {});
    }
  }

  // A side may lose rows only if that cannot change which rows of the other side come out, or
  // what they are joined to.
  void VisitJoin(Json& node, const Names& defined, Filter filter) {
    const std::string kind = TextAt(node, "join_type");
    const std::string matching = TextAt(node, "ref_type");
    const bool by_value = IsOneOf(matching, {"REGULAR", "NATURAL", "CROSS"});
    filter.all_merged |= matching == "NATURAL";
    for (const Json& name : node["using_columns"])
      filter.merged.insert(AsciiLower(name.get<std::string>()));
    const bool left = by_value && IsOneOf(kind, {"INNER", "LEFT", "SEMI", "ANTI"});
    const bool right = by_value && IsOneOf(kind, {"INNER", "RIGHT"});
    VisitTable(node["left"], defined, left ? filter : Filter());
    VisitTable(node["right"], defined, right ? filter : Filter());
    VisitChildren(node, defined, {"left", "right"});
  }

  void Replace(Json& node, const TableName& name, const Filter& filter) {
    if (!tables_.contains(name)) tables_.emplace(name, open_(name));
    const QueryTable& table = tables_.at(name);
    std::string alias = TextAt(node, "alias");
    if (alias.empty()) {
      alias = name.is_iceberg ? "iceberg" : TextAt(node, "table_name");
      if (!name.is_iceberg) qualified_.insert(AsciiLower(name.name));
    }
    const auto owns = [&](const std::vector<std::string>& parts) {
      if (parts.size() > 1) return parts.size() == 2 && EqualsIgnoreAsciiCase(parts[0], alias);
      return !filter.all_merged && !filter.merged.contains(AsciiLower(parts[0]));
    };
    Predicate pruning;
    if (filter.condition != nullptr) {
      pruning = ToPruning(database_, connection_, table.schema, *filter.condition, owns);
    }
    const std::string scan = database_.AddSource(
        {.schema = table.schema,
         .scan = [start = table.scan,
                  pruning](const std::vector<int>& columns) { return start(columns, pruning); },
         .threads = CoreCount(),
         .estimated_rows = table.estimated_rows});
    Json call = ParseSelect(connection_, "FROM " + scan)["from_table"];
    call["alias"] = alias;
    for (const char* const key : {"sample", "column_name_alias"}) call[key] = node[key];
    node = std::move(call);
  }

  Database& database_;
  Connection& connection_;
  const std::function<QueryTable(const TableName&)>& open_;
  std::map<TableName, QueryTable> tables_;
  Names qualified_;
};

}  // namespace

std::string BindUserQuery(Database& database, Connection& connection, std::string text,
                          const std::function<QueryTable(const TableName&)>& open) {
  Json select = ParseUserQuery(connection, std::move(text));
  // First, since the binder computes the constants of a filter.
  AddGuards(connection, select);
  Binder binder(database, connection, open);
  binder.Visit(select, {});
  binder.ShortenColumns(select);
  return ToSql(connection, std::move(select));
}

}  // namespace lakepact::sql
