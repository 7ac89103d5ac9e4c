#include "check/transform/provenance.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <utility>

#include "check/cast/number_marks.h"
#include "support/base/json.h"
#include "support/base/text.h"
#include "support/sql/syntax.h"

namespace lakepact::transform {
namespace {

using sql::HasItems;
using sql::TextAt;

constexpr std::string_view kWholeTypes =
    "BOOLEAN DATE TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT";

// Their result is the text of their first argument, or a part of it.
constexpr std::string_view kKeepFirst =
    "trim ltrim rtrim upper lower ucase lcase substr substring left right left_grapheme "
    "right_grapheme strip_accents nfc_normalize regexp_extract regexp_extract_all split_part split "
    "string_split str_split string_to_array string_split_regex regexp_split_to_array nullif "
    "array_extract array_slice list_extract list_element list_slice list_first list_last "
    "struct_extract unnest list array_agg min max first last any_value arbitrary mode arg_min "
    "arg_max min_by max_by first_value last_value nth_value lag lead";
// They put their third argument into their first.
constexpr std::string_view kInsertThird = "replace regexp_replace translate lpad rpad";
constexpr std::string_view kChoose = "operator_coalesce nvl least greatest";
constexpr std::string_view kCombine = "|| concat concat_ws list_value struct_pack row";

Provenance Untraced() { return {.of_input = true, .of_sql = true}; }

bool MentionsAny(std::string_view type, std::string_view names) {
  return std::ranges::any_of(Split(names, ' '), [&](auto name) { return type.contains(name); });
}

// A contract may spell `1.255` either way, and `.` may become the point of any number.
Provenance OfConstantText(std::string_view text) {
  const bool is_word = std::ranges::none_of(text, IsDigit) && AsciiLower(text) != AsciiUpper(text);
  if (is_word || text.find_first_of(".,") == std::string_view::npos) return {};
  if (!text.contains('.') || cast::NeedsDecimalComma(text)) return {.of_input = true};
  return !text.starts_with('.') && cast::NeedsDecimalPoint(text) ? Provenance() : Untraced();
}

// Nullopt unless the node is a constant of text.
std::optional<std::string> ConstantText(const Json& node) {
  if (TextAt(node, "class") != "CONSTANT" || node["value"]["type"]["id"] != "VARCHAR") {
    return std::nullopt;
  }
  return TextAt(node["value"], "value");
}

bool IsReplacing(const Json& call, std::string_view from, std::string_view to) {
  return sql::FunctionName(call) == "replace" && HasItems(call, "children") &&
         call["children"].size() == 3 && ConstantText(call["children"][1]) == from &&
         ConstantText(call["children"][2]) == to;
}

bool IsOnePath(const Json& path) {
  const std::string text = ConstantText(path).value_or("");
  return TextAt(path, "class") == "CONSTANT" && !text.contains('*') && !text.contains("..");
}

// The name that an item of a select list gives to its value, in lower case.
std::string NameOfItem(const Json& item) {
  const bool is_column = TextAt(item, "alias").empty() && TextAt(item, "class") == "COLUMN_REF";
  return AsciiLower(is_column ? item["column_names"].back().get<std::string>()
                              : TextAt(item, "alias"));
}

// Follows the values of one statement back to its tables. It knows no scopes, so a name stands for
// everything of that name.
class TextTracer {
 public:
  // `root` is an expression or a query, and outlives this.
  TextTracer(const Json& root, const Provenances& tables) : root_(root), tables_(tables) {
    sql::ForEachObject(root, [&](const Json& node) {
      moves_values_ = moves_values_ || sql::MovesValues(node);
      if (TextAt(node, "type") == "BASE_TABLE") NoteTable(node);
      if (!HasItems(node, "select_list")) return;
      has_subqueries_ = has_subqueries_ || &node != &root;
      for (const Json& item : node["select_list"]) NoteItem(item, &node == &root ? outer_ : inner_);
    });
  }

  Provenance OfRoot() { return moves_values_ ? Untraced() : Of(root_); }

  // Of two result columns with one name, the later stays.
  Provenance OfOutput(const std::string& name) {
    followed_.clear();
    std::optional<Provenance> found;
    if (moves_values_ || !HasItems(root_, "select_list")) {
      Add(Resolve("", name), found);
      Add(Untraced(), found);
      return *found;
    }
    for (const Json& item : std::views::reverse(root_["select_list"])) {
      if (NameOfItem(item) == name) {
        Add(Of(item), found);
        break;
      }
      if (TextAt(item, "class") == "STAR") Add(OfStar(item, name), found);
    }
    return found.value_or(Untraced());
  }

 private:
  // An expression, or the name of the column that a star renames.
  using Items = std::multimap<std::string, Json>;

  static void Add(const std::optional<Provenance>& more, std::optional<Provenance>& all) {
    if (more) (all ? *all : all.emplace()).Merge(*more);
  }

  void NoteTable(const Json& table) {
    const std::string name = AsciiLower(TextAt(table, "table_name"));
    const std::string alias = AsciiLower(TextAt(table, "alias"));
    if (tables_.contains(name)) links_.emplace(alias.empty() ? name : alias, name);
  }

  static void NoteItem(const Json& item, Items& items) {
    if (TextAt(item, "class") != "STAR") {
      if (!TextAt(item, "alias").empty()) items.emplace(NameOfItem(item), item);
      return;
    }
    for (const Json& entry : item["replace_list"]) {
      items.emplace(AsciiLower(TextAt(entry, "key")), entry["value"]);
    }
    for (const Json& entry : item["rename_list"]) {
      items.emplace(AsciiLower(TextAt(entry, "value")), entry["key"]["column"]);
    }
  }

  std::optional<Provenance> OfStar(const Json& star, const std::string& name) {
    Items own;
    NoteItem(star, own);
    if (own.contains(name)) return Among(outer_, name);
    return Resolve(AsciiLower(TextAt(star, "relation_name")), name);
  }

  std::optional<Provenance> Among(const Items& items, const std::string& name) {
    std::optional<Provenance> found;
    for (auto [item, end] = items.equal_range(name); item != end; ++item) {
      const Json& value = item->second;
      // An item may name itself, as `trim(a) AS a` does, and then finds a blank entry.
      const auto [known, is_new] = followed_.try_emplace(&value);
      if (is_new) {
        known->second = value.is_string()
                            ? Resolve("", AsciiLower(value.get<std::string>())).value_or(Untraced())
                            : Of(value);
      }
      Add(known->second, found);
    }
    return found;
  }

  std::optional<Provenance> InTable(const std::string& table, const std::string& name) const {
    const auto& columns = tables_.at(table);
    const auto found = columns.find(name);
    return found == columns.end() ? std::nullopt : std::optional(found->second);
  }

  // `qualifier` is empty if the name has none. Only a subquery can show a link under another name.
  std::optional<Provenance> Resolve(const std::string& qualifier, const std::string& name) {
    std::optional<Provenance> found;
    for (const auto& [alias, link] : links_) {
      if (qualifier.empty() || alias == qualifier || has_subqueries_) {
        Add(InTable(link, name), found);
      }
    }
    if (!links_.contains(qualifier) || has_subqueries_) Add(InTable("", name), found);
    Add(Among(inner_, name), found);
    return found;
  }

  // The parts of `a.b` are a table and its column, or a column and its member.
  Provenance OfReference(const Json& parts) {
    const std::string first = AsciiLower(parts.front().get<std::string>());
    std::optional<Provenance> found = Resolve("", first);
    if (parts.size() > 1) Add(Resolve(first, AsciiLower(parts[1].get<std::string>())), found);
    if (!found) found = Among(outer_, first);
    return found.value_or(Untraced());
  }

  Provenance Of(const Json& node) {
    const std::string kind = TextAt(node, "class");
    if (kind == "COLUMN_REF") return OfReference(node["column_names"]);
    if (kind == "CONSTANT") {
      const std::optional<std::string> text = ConstantText(node);
      if (text) return OfConstantText(*text);
      return node["value"]["is_null"] == true ? Provenance()
                                              : AsType({}, TextAt(node["value"]["type"], "id"));
    }
    if (kind == "CAST") return OfCast(node);
    if (kind == "COLLATE") return Of(node["child"]);
    if (kind == "CASE") {
      Provenance all = Of(node["else_expr"]);
      for (const Json& branch : node["case_checks"]) all.Merge(Of(branch["then_expr"]));
      return all;
    }
    // This is JSON's `->`. The parameter of a real lambda is an unknown name, and so is untraced.
    if (kind == "LAMBDA") {
      Provenance all = Of(node["lhs"]);
      all.of_json = true;
      all.link_columns.clear();
      return all;
    }
    if (kind == "SUBQUERY" && HasItems(node["subquery"]["node"], "select_list")) {
      return Of(node["subquery"]["node"]["select_list"][0]);
    }
    if (IsAmong(kind, "COMPARISON CONJUNCTION BETWEEN")) return {};
    return HasItems(node, "children") ? OfCall(node) : Untraced();
  }

  Provenance OfCast(const Json& cast) {
    const std::string type = TextAt(cast["cast_type"], "id");
    if (IsAmong(type, "FLOAT DOUBLE DECIMAL")) return {.of_sql = true};
    Provenance child = Of(cast["child"]);
    if (IsAmong(type, kWholeTypes)) return AsType(std::move(child), type);
    child.of_json |= type != "VARCHAR";
    return child;
  }

  Provenance OfCall(const Json& call) {
    const std::string name =
        call.contains("function_name") ? sql::FunctionName(call) : AsciiLower(TextAt(call, "type"));
    const Json& arguments = call["children"];
    // The first argument of `a.f(b)` is parsed as its schema.
    if (!IsAmong(TextAt(call, "schema"), " main")) return Untraced();
    if (IsReplacing(call, ",", ".") && IsReplacing(arguments[0], ".", "")) return {.of_sql = true};
    if (name == "format" || name == "printf") return OfFormat(arguments);
    Provenance all = Of(arguments[0]);
    if (HasItems(call, "default_expr")) all.Merge(Of(call["default_expr"]));
    if (IsAmong(name, kKeepFirst)) return all;
    if (IsAmong(name, kInsertThird) && arguments.size() > 2) {
      all.Merge(Of(arguments[2]));
      return all;
    }
    if (name == "->>" || name.starts_with("json_extract")) {
      all.of_json = true;
      // A wildcard gives a list of texts, in which JSON's own numbers look like strings.
      all.of_sql |= !IsOnePath(arguments.back()) && name != "json_extract";
    } else {
      for (const Json& each : std::views::drop(arguments, 1)) all.Merge(Of(each));
      if (IsAmong(name, kChoose)) return all;
      all.of_sql |= !IsAmong(name, kCombine);
    }
    all.link_columns.clear();
    return all;
  }

  // A comma in the pattern is a decimal one, unless it asks for thousands, as in `{:,}` or `%,d`.
  Provenance OfFormat(const Json& arguments) {
    const std::optional<std::string> pattern = ConstantText(arguments[0]);
    Provenance all{.of_input = !pattern || (pattern->contains(',') && !pattern->contains(":,") &&
                                            !pattern->contains("%,")),
                   .of_sql = true};
    for (const Json& each : std::views::drop(arguments, 1)) all.Merge(Of(each));
    all.link_columns.clear();
    return all;
  }

  const Json& root_;
  const Provenances& tables_;
  // The links that it reads, by their aliases.
  std::multimap<std::string, std::string> links_;
  // The named items of the outermost select list, and those of the others.
  Items outer_;
  Items inner_;
  std::map<const Json*, Provenance> followed_;
  bool has_subqueries_ = false;
  bool moves_values_ = false;
};

}  // namespace

void Provenance::Merge(const Provenance& other) {
  of_input |= other.of_input;
  of_sql |= other.of_sql;
  of_json |= other.of_json;
  source_columns.insert_range(other.source_columns);
  link_columns.insert_range(other.link_columns);
}

Provenance AsType(Provenance provenance, std::string_view type) {
  // A link's whole numbers may yet be read as times since 1970.
  if (IsAmong(type, kWholeTypes)) return {.link_columns = std::move(provenance.link_columns)};
  if (!MentionsAny(type, "VARCHAR JSON BLOB ENUM VARIANT")) return {.of_sql = true};
  provenance.of_json |= MentionsAny(type, "FLOAT DOUBLE DECIMAL");
  return provenance;
}

Provenance OfLiteral(const Node& value) {
  const bool is_number = value.kind() == Node::Kind::kFloat;
  return is_number ? Provenance{.of_sql = cast::HasDoubtfulPoint(value.text())}
                   : OfConstantText(value.text());
}

Provenance TraceExpression(sql::Connection& connection, std::string_view expression,
                           const Provenances& tables) {
  const Json tree = sql::ParseExpression(connection, expression);
  return TextTracer(tree, tables).OfRoot();
}

std::vector<Provenance> TraceQuery(sql::Connection& connection, const std::string& query,
                                   const std::vector<std::string>& outputs,
                                   const Provenances& tables) {
  const Json tree = sql::ParseSelect(connection, query);
  TextTracer tracer(tree, tables);
  std::vector<Provenance> traced;
  traced.reserve(outputs.size());
  for (const std::string& name : outputs) traced.push_back(tracer.OfOutput(AsciiLower(name)));
  return traced;
}

}  // namespace lakepact::transform
