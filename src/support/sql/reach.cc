#include "support/sql/reach.h"

#include <algorithm>

#include "support/base/text.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

class ReachFinder {
 public:
  explicit ReachFinder(const std::set<std::string>& tables) : tables_(tables) {}

  Reach OfQuery(const Json& query) const {
    if (TextAt(query, "type") != "SELECT_NODE" || NamesTable(query["cte_map"]) ||
        HasItems(query, "modifiers") || HasItems(query, "group_expressions") ||
        TextAt(query, "aggregate_handling") == "FORCE_AGGREGATES" || HasItems(query, "sample")) {
      return Reach::kOtherRows;
    }
    return std::max({OfTable(query["from_table"]), OfValue(query["select_list"]),
                     OfValue(query["where_clause"]), OfValue(query["qualify"])});
  }

 private:
  bool NamesTable(const Json& node) const {
    if (!node.is_structured()) return false;
    if (node.is_object() && tables_.contains(AsciiLower(TextAt(node, "table_name")))) return true;
    return std::ranges::any_of(node, [&](const Json& child) { return NamesTable(child); });
  }

  Reach OfTable(const Json& table) const {
    if (!NamesTable(table) || HasItems(table, "sample")) return Reach::kOtherRows;
    const std::string type = TextAt(table, "type");
    if (type == "BASE_TABLE") return Reach::kOneRow;
    if (type == "SUBQUERY") return OfQuery(table["subquery"]["node"]);
    if (type != "JOIN" || !IsAmong(TextAt(table, "join_type"), "INNER LEFT SEMI ANTI") ||
        TextAt(table, "ref_type") == "POSITIONAL" || NamesTable(table["right"])) {
      return Reach::kOtherRows;
    }
    return std::max({Reach::kManyRows, OfTable(table["left"]), OfValue(table["condition"])});
  }

  Reach OfValue(const Json& node) const {
    if (!node.is_structured()) return Reach::kOneRow;
    Reach reach = Reach::kOneRow;
    if (node.is_object()) {
      const std::string kind = TextAt(node, "class");
      if (kind == "WINDOW") return Reach::kOtherRows;
      if (kind == "SUBQUERY")
        return NamesTable(node["subquery"]) ? Reach::kOtherRows : OfValue(node["child"]);
      if (kind == "FUNCTION" &&
          IsAmong(FunctionName(node), "unnest unlist generate_subscripts regexp_split_to_table")) {
        reach = Reach::kManyRows;
      }
    }
    for (const Json& child : node) reach = std::max(reach, OfValue(child));
    return reach;
  }

  const std::set<std::string>& tables_;
};

}  // namespace

Reach FindReach(Connection& connection, const std::string& query,
                const std::set<std::string>& tables) {
  return ReachFinder(tables).OfQuery(ParseSelect(connection, query));
}

}  // namespace lakepact::sql
