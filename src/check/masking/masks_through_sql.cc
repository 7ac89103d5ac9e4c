#include "check/masking/masks_through_sql.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "support/base/text.h"
#include "support/sql/syntax.h"

namespace lakepact::pipeline {
namespace {

using sql::HasItems;
using sql::TextAt;
using Tables = std::map<std::string, MaskedColumns>;

// Functions that return a masked value of their first argument unchanged.
constexpr auto kPassing = std::to_array<std::string_view>(
    {"any_value", "arbitrary", "arg_max", "arg_min", "argmax", "argmin", "first", "first_value",
     "lag", "last", "last_value", "lead", "max", "max_by", "min", "min_by", "mode", "nth_value",
     "nullif"});
constexpr auto kTrimming = std::to_array<std::string_view>({"trim", "ltrim", "rtrim"});

// What a SELECT can name.
struct Scope {
  MaskedColumns columns;
  Tables by_alias;
};

class SqlFollower {
 public:
  SqlFollower(const MaskedColumns& rows, Tables tables) : rows_(rows), tables_(std::move(tables)) {}

  MaskedColumns Query(const Json& node, const Scope& outer) const {
    SqlFollower inner = *this;
    if (HasItems(node, "cte_map") && HasItems(node["cte_map"], "map")) {
      for (const Json& entry : node["cte_map"]["map"]) {
        MaskedColumns columns = inner.Query(entry["value"]["query"]["node"], outer);
        if (HasItems(entry["value"], "aliases")) columns.Obscure();
        inner.tables_[AsciiLower(TextAt(entry, "key"))] = std::move(columns);
      }
    }
    return node.contains("select_list") ? inner.Select(node, outer) : inner.Union(node, outer);
  }

 private:
  static std::string NameOf(const Json& item) {
    std::string name = TextAt(item, "alias");
    if (!name.empty() || TextAt(item, "class") != "COLUMN_REF") return name;
    return item["column_names"].back().get<std::string>();
  }

  // Empty if a star hides them.
  static std::vector<std::string> NamesOf(const Json& node) {
    if (!node.contains("select_list")) {
      const std::vector<const Json*> sides = SidesOf(node);
      return sides.empty() ? std::vector<std::string>() : NamesOf(*sides.front());
    }
    std::vector<std::string> names;
    for (const Json& item : node["select_list"]) {
      if (TextAt(item, "class") == "STAR") return {};
      names.push_back(OutputName(item, names.size()));
    }
    return names;
  }

  static std::string OutputName(const Json& item, size_t place) {
    const std::string name = NameOf(item);
    return name.empty() ? "#" + std::to_string(place) : name;
  }

  static std::vector<const Json*> SidesOf(const Json& node) {
    std::vector<const Json*> sides;
    for (const char* const key : {"left", "right", "child"}) {
      if (HasItems(node, key)) sides.push_back(&node[key]);
    }
    if (!HasItems(node, "children")) return sides;
    for (const Json& child : node["children"]) sides.push_back(&child);
    return sides;
  }

  // The columns of the later sides take the first one's names, by their places.
  MaskedColumns Union(const Json& node, const Scope& outer) const {
    const std::vector<std::string> names = NamesOf(node);
    const bool by_name = TextAt(node, "setop_type") == "UNION_BY_NAME";
    MaskedColumns all;
    for (const Json* const side : SidesOf(node)) {
      MaskedColumns columns = Query(*side, outer);
      const std::vector<std::string> own = NamesOf(*side);
      if (!by_name && own.size() != names.size()) columns.Obscure();
      if (!by_name && own.size() == names.size() && !own.empty()) {
        const MaskedColumns before = std::exchange(columns, {});
        for (size_t i = 0; i < own.size(); ++i) columns.Set(names[i], before.Find(own[i]));
      }
      all.Mix(columns);
    }
    if (HasItems(node, "aliases")) all.Obscure();
    return all;
  }

  MaskedColumns Select(const Json& node, const Scope& outer) const {
    Scope own;
    if (HasItems(node, "from_table")) From(node["from_table"], outer, own);
    Scope scope = own;
    scope.columns.Mix(outer.columns);
    scope.by_alias.insert(outer.by_alias.begin(), outer.by_alias.end());
    MaskedColumns result;
    MaskedColumns named;
    size_t place = 0;
    for (const Json& item : node["select_list"]) {
      const std::string name = OutputName(item, place++);
      if (TextAt(item, "class") == "STAR") {
        result.Mix(Star(item, own, scope));
        continue;
      }
      const MaskedColumn value = Value(item, scope);
      // A later item may use this one's name.
      if (scope.columns.Find(name).is_real()) scope.columns.Set(name, value);
      named.Set(name, value);
      if (sql::FunctionName(item) == "unnest" && NameOf(item).empty()) named.Obscure();
    }
    result.Mix(named);
    return result;
  }

  MaskedColumns Star(const Json& star, const Scope& own, const Scope& scope) const {
    const auto table = own.by_alias.find(AsciiLower(TextAt(star, "relation_name")));
    const MaskedColumns& all = table == own.by_alias.end() ? own.columns : table->second;
    MaskedColumns columns = all;
    const bool spreads = table == own.by_alias.end() && !TextAt(star, "relation_name").empty();
    if (spreads || !TextAt(star, "alias").empty()) columns.Obscure();
    for (const Json& name : star.value("exclude_list", Json::array())) {
      if (name.is_string()) columns.Set(name.get<std::string>(), {});
    }
    const Json renames = star.value("rename_list", Json::array());
    for (const Json& entry : renames) columns.Set(TextAt(entry["key"], "column"), {});
    for (const Json& entry : renames) {
      columns.Set(TextAt(entry, "value"), all.Find(TextAt(entry["key"], "column")));
    }
    for (const Json& entry : star.value("replace_list", Json::array())) {
      columns.Set(TextAt(entry, "key"), Value(entry["value"], scope));
    }
    return columns;
  }

  void From(const Json& table, const Scope& outer, Scope& scope) const {
    const std::string type = TextAt(table, "type");
    if (type == "JOIN") {
      From(table["left"], outer, scope);
      return From(table["right"], outer, scope);
    }
    const std::string name = AsciiLower(TextAt(table, "table_name"));
    MaskedColumns columns;
    if (type == "BASE_TABLE") {
      const auto found = tables_.find(name);
      columns = found == tables_.end() ? rows_ : found->second;
    } else if (type == "SUBQUERY") {
      Scope beside = outer;
      beside.by_alias.insert(scope.by_alias.begin(), scope.by_alias.end());
      columns = Query(table["subquery"]["node"], beside);
    } else if (type == "PIVOT") {
      Scope inner;
      From(table["source"], outer, inner);
      columns = inner.columns;
      columns.Obscure();
    } else {
      columns.Set("", Computed(table, scope));
      columns.Obscure();
    }
    if (HasItems(table, "column_name_alias")) columns.Obscure();
    scope.columns.Mix(columns);
    const std::string alias = AsciiLower(TextAt(table, "alias"));
    scope.by_alias[alias.empty() ? name : alias] = std::move(columns);
  }

  static MaskedColumn Reference(const Json& names, const Scope& scope) {
    const auto table = scope.by_alias.find(AsciiLower(names[0].get<std::string>()));
    const bool is_qualified = table != scope.by_alias.end() && names.size() > 1;
    size_t next = is_qualified ? 1 : 0;
    MaskedColumn column =
        (is_qualified ? table->second : scope.columns).Find(names[next++].get<std::string>());
    for (; next < names.size(); ++next)
      column = column.Inside("." + names[next].get<std::string>());
    return column;
  }

  // The values that the expression chooses among; empty if it computes one.
  static std::vector<const Json*> Choices(const Json& node) {
    std::vector<const Json*> choices;
    const std::string function = AsciiLower(TextAt(node, "function_name"));
    if (TextAt(node, "class") == "CASE") {
      for (const Json& check : node["case_checks"]) choices.push_back(&check["then_expr"]);
      if (HasItems(node, "else_expr")) choices.push_back(&node["else_expr"]);
    } else if (TextAt(node, "class") == "CAST" && TextAt(node["cast_type"], "id") == "VARCHAR") {
      choices.push_back(&node["child"]);
    } else if (!HasItems(node, "children")) {
      return choices;
    } else if (TextAt(node, "type") == "OPERATOR_COALESCE") {
      for (const Json& child : node["children"]) choices.push_back(&child);
    } else if (std::ranges::contains(kPassing, function) ||
               (std::ranges::contains(kTrimming, function) && node["children"].size() == 1)) {
      choices.push_back(&node["children"][0]);
    }
    return choices;
  }

  MaskedColumn Value(const Json& node, const Scope& scope) const {
    const std::string kind = TextAt(node, "class");
    if (kind == "COLUMN_REF") return Reference(node["column_names"], scope);
    if (kind == "STAR" || kind == "POSITIONAL_REFERENCE") return scope.columns.Computed();
    if (kind == "SUBQUERY") {
      const Json& query = node["subquery"]["node"];
      const std::vector<std::string> names = NamesOf(query);
      const MaskedColumns columns = Query(query, scope);
      return names.size() == 1 ? columns.Find(names.front()) : columns.Computed();
    }
    if (sql::FunctionName(node) == "lower" && HasItems(node, "children")) {
      return Value(node["children"][0], scope).Lowered();
    }
    const std::vector<const Json*> choices = Choices(node);
    MaskedColumn value = choices.empty() ? Computed(node, scope) : MaskedColumn();
    for (const Json* const choice : choices) value.Mix(Value(*choice, scope));
    return value;
  }

  // What a function of all the expressions inside `node` gives.
  MaskedColumn Computed(const Json& node, const Scope& scope) const {
    for (const Json& child : node) {
      if (!child.is_structured()) continue;
      const bool is_expression = child.is_object() && child.contains("class");
      MaskedColumn value = is_expression ? Value(child, scope).Computed() : Computed(child, scope);
      if (!value.is_real()) return value;
    }
    return {};
  }

  const MaskedColumns& rows_;
  Tables tables_;
};

}  // namespace

MaskedColumns FollowQuery(sql::Connection& connection, const std::string& query,
                          const MaskedColumns& rows, const Tables& tables) {
  const Json tree = sql::ParseTree(connection, query);
  if (!HasItems(tree, "statements")) return rows;
  return SqlFollower(rows, tables).Query(tree["statements"][0]["node"], {});
}

}  // namespace lakepact::pipeline
