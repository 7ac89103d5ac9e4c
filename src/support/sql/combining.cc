#include "support/sql/combining.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <utility>

#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

using Names = std::set<std::string>;

constexpr std::string_view kRanks[] = {"WINDOW_ROW_NUMBER", "WINDOW_RANK", "WINDOW_RANK_DENSE"};

Names ListAggregates(Connection& connection) {
  Names names;
  connection.Query(
      "SELECT DISTINCT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'", {},
      [&](const arrow::RecordBatch& rows) {
        const columnar::ValueBytes texts(*rows.column(0));
        for (int64_t row = 0; row < rows.num_rows(); ++row) names.emplace(texts[row]);
        return true;
      });
  return names;
}

class CombiningInspector {
 public:
  CombiningInspector(Connection& connection, Names tables)
      : connection_(connection), tables_(std::move(tables)) {}

  // `in_value` says that the node lies in an expression, whose subquery adds and removes no row.
  Combining Inspect(const Json& node, bool in_value) {
    if (!node.is_structured()) return Combining::kNone;
    Combining found = Combining::kNone;
    if (node.is_object()) {
      NoteDefinitions(node);
      in_value = in_value || TextAt(node, "class") == "SUBQUERY";
      if (node.contains("from_table") && ReadsTables(node["from_table"])) found = OfSelect(node);
      if (in_value) found = std::min(found, Combining::kCompares);
    }
    for (const Json& child : node) found = std::max(found, Inspect(child, in_value));
    return found;
  }

 private:
  void NoteDefinitions(const Json& node) {
    if (!node.contains("cte_map")) return;
    for (const Json& entry : node["cte_map"]["map"]) {
      if (ReadsTables(entry["value"])) tables_.insert(AsciiLower(TextAt(entry, "key")));
    }
  }

  bool ReadsTables(const Json& node) const {
    if (!node.is_structured()) return false;
    if (node.is_object() && tables_.contains(AsciiLower(TextAt(node, "table_name")))) return true;
    return std::ranges::any_of(node, [&](const Json& child) { return ReadsTables(child); });
  }

  Combining OfSelect(const Json& select) {
    if (HasItems(select, "group_expressions") ||
        TextAt(select, "aggregate_handling") == "FORCE_AGGREGATES") {
      return Combining::kGroups;
    }
    return OfExpression(select["select_list"]);
  }

  Combining OfExpression(const Json& node) {
    if (!node.is_structured()) return Combining::kNone;
    Combining found = Combining::kNone;
    if (node.is_object()) {
      const std::string kind = TextAt(node, "class");
      if (kind == "SUBQUERY") return OfExpression(node["child"]);
      if (kind == "FUNCTION" && IsAggregate(FunctionName(node))) return Combining::kGroups;
      if (kind == "WINDOW" && !std::ranges::contains(kRanks, TextAt(node, "type"))) {
        found = Combining::kCompares;
      }
    }
    for (const Json& child : node) found = std::max(found, OfExpression(child));
    return found;
  }

  bool IsAggregate(const std::string& function) {
    static const Names kAggregates = ListAggregates(connection_);
    return kAggregates.contains(function);
  }

  Connection& connection_;
  Names tables_;
};

}  // namespace

Combining FindCombining(Connection& connection, const std::string& query, const Names& tables) {
  return CombiningInspector(connection, tables)
      .Inspect(ParseSelect(connection, query), /*in_value=*/false);
}

}  // namespace lakepact::sql
