#include "support/sql/lineage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "support/base/text.h"
#include "support/sql/batch_query.h"
#include "support/sql/syntax.h"

namespace lakepact::sql {
namespace {

using Names = std::set<std::string>;

std::string LowerAt(const Json& node, std::string_view key) {
  return AsciiLower(TextAt(node, key));
}

// A count tells no value.
void CollectNames(const Json& node, Names& names) {
  if (!node.is_structured()) return;
  if (node.is_object() && FunctionName(node) == "count") return;
  if (node.is_object() && TextAt(node, "class") == "COLUMN_REF") {
    for (const Json& part : node["column_names"]) names.insert(AsciiLower(part.get<std::string>()));
  }
  for (const Json& child : node) CollectNames(child, names);
}

bool IsStar(const Json& node) { return TextAt(node, "class") == "STAR"; }

bool HoldsAStar(const Json& node) {
  bool found = false;
  ForEachObject(node, [&](const Json& each) { found = found || IsStar(each); });
  return found;
}

// Such as `to_json(o)`, where `o` is a table.
bool NamesAWholeRow(const Json& select) {
  Names tables;
  Names values;
  ForEachObject(select, [&](const Json& node) {
    if (TextAt(node, "class") == "COLUMN_REF") {
      values.insert(AsciiLower(node["column_names"].back().get<std::string>()));
    } else if (node.contains("column_name_alias")) {
      tables.insert(LowerAt(node, TextAt(node, "alias").empty() ? "table_name" : "alias"));
    }
  });
  return std::ranges::any_of(values,
                             [&](const std::string& name) { return tables.contains(name); });
}

// False if the item's name or its inputs cannot be told.
bool NoteItem(const Json& item, Derivations& derivations) {
  if (IsStar(item)) {
    for (const Json& entry : item["replace_list"]) {
      if (HoldsAStar(entry)) return false;
      CollectNames(entry["value"], derivations[LowerAt(entry, "key")]);
    }
    for (const Json& entry : item["rename_list"]) {
      derivations[LowerAt(entry, "value")].insert(LowerAt(entry["key"], "column"));
    }
    return TextAt(item, "alias").empty();
  }
  std::string name = LowerAt(item, "alias");
  if (name.empty() && TextAt(item, "class") == "COLUMN_REF") {
    name = AsciiLower(item["column_names"].back().get<std::string>());
  }
  CollectNames(item, derivations[name]);
  return !HoldsAStar(item) && FunctionName(item) != "unnest" && derivations[""].empty();
}

class Carrier {
 public:
  Carrier(Connection& connection, Json& root, const Names& tables, const std::string& numbered)
      : connection_(connection), root_(root), tables_(tables), numbered_(numbered) {}

  // `columns` is 0 if it is not known.
  bool Select(Json& select, size_t columns) {
    if (TextAt(select, "type") != "SELECT_NODE") return false;
    const std::optional<std::string> table = From(select["from_table"]);
    if (!table) return false;
    for (Json& item : select["select_list"]) {
      if (!IsStar(item)) continue;
      if (HasItems(item, "expr")) return false;
      const std::string relation = LowerAt(item, "relation_name");
      if (relation.empty() || relation == *table) item["exclude_list"].push_back(kPosition);
    }
    const bool groups = HasItems(select, "group_expressions") ||
                        TextAt(select, "aggregate_handling") == "FORCE_AGGREGATES";
    select["select_list"].push_back(
        ParseSelect(connection_, fmt::format("SELECT {}({}) AS {}", groups ? "min" : "", kPosition,
                                             kPosition))["select_list"][0]);
    return KeepDistinct(select["modifiers"], columns);
  }

 private:
  // The position must not make equal rows differ.
  bool KeepDistinct(Json& modifiers, size_t columns) {
    const bool distinct = std::ranges::any_of(modifiers, [](const Json& modifier) {
      return TextAt(modifier, "type") == "DISTINCT_MODIFIER" &&
             !HasItems(modifier, "distinct_on_targets");
    });
    if (!distinct) return true;
    if (columns == 0 || modifiers.size() > 1) return false;
    modifiers = ParseSelect(connection_,
                            fmt::format("SELECT DISTINCT ON ({}) 1 ORDER BY {}",
                                        fmt::join(std::views::iota(size_t{1}, columns + 1), ", "),
                                        columns + 1))["modifiers"];
    return true;
  }

  // The name under which the numbered rows now appear.
  std::optional<std::string> From(Json& table) {
    const std::string type = TextAt(table, "type");
    if (type == "JOIN") {
      const std::optional<std::string> left = From(table["left"]);
      return left ? left : From(table["right"]);
    }
    const std::string name = LowerAt(table, "table_name");
    std::string alias = TextAt(table, "alias").empty() ? name : LowerAt(table, "alias");
    if (Json* const inner = type == "SUBQUERY" ? &table["subquery"]["node"] : Definition(name)) {
      Json changed = *inner;
      if ((type != "SUBQUERY" && !IsReadOnce(name)) || !Select(changed, 0)) return std::nullopt;
      *inner = std::move(changed);
      return alias;
    }
    if (type != "BASE_TABLE" || !tables_.contains(name)) return std::nullopt;
    table["alias"] = alias;
    table["table_name"] = numbered_;
    return alias;
  }

  Json* Definition(const std::string& name) {
    for (Json& entry : root_["cte_map"]["map"]) {
      if (LowerAt(entry, "key") == name) return &entry["value"]["query"]["node"];
    }
    return nullptr;
  }

  bool IsReadOnce(const std::string& name) const {
    int reads = 0;
    ForEachObject(root_, [&](const Json& node) { reads += LowerAt(node, "table_name") == name; });
    return reads == 1;
  }

  Connection& connection_;
  Json& root_;
  const Names& tables_;
  const std::string& numbered_;
};

}  // namespace

std::optional<Derivations> FindDerivations(Connection& connection, const std::string& query) {
  const Json select = ParseSelect(connection, query);
  Derivations derivations;
  bool known = !NamesAWholeRow(select);
  ForEachObject(select, [&](const Json& node) {
    known = known && !MovesValues(node);
    if (!node.contains("select_list")) return;
    for (const Json& item : node["select_list"]) known = NoteItem(item, derivations) && known;
  });
  return known ? std::optional(derivations) : std::nullopt;
}

std::optional<std::string> CarryPosition(Connection& connection, const std::string& query,
                                         size_t columns, const Names& tables,
                                         const std::string& numbered) {
  Json select = ParseSelect(connection, query);
  bool by_position = NamesAWholeRow(select);
  ForEachObject(select, [&](const Json& node) {
    by_position = by_position || TextAt(node, "type") == "POSITIONAL_REFERENCE" ||
                  (IsStar(node) && node["columns"] == true);
  });
  if (by_position || !Carrier(connection, select, tables, numbered).Select(select, columns)) {
    return std::nullopt;
  }
  return ToSql(connection, std::move(select));
}

}  // namespace lakepact::sql
