#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "check/dialect/calls.h"
#include "check/dialect/translator.h"
#include "support/base/text.h"
#include "support/sql/restricted.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;
using sql::QuoteIdentifier;

// Where nulls go in an order that does not say. Trino puts them last in both directions.
constexpr Systems kNullsAreLowest = kBigQuery | kSqlServer | kMySql | kDatabricks;
constexpr Systems kNullsAreHighest = kPostgres | kRedshift | kSnowflake | kOracle;

std::string Listed(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string Quoted(const std::vector<std::string>& names) {
  return fmt::format("({})", fmt::join(names | std::views::transform(QuoteIdentifier), ", "));
}

bool HasName(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::any_of(
      names, [&](const std::string& each) { return EqualsIgnoreAsciiCase(each, name); });
}

// DuckDB does not group or order by a bare constant.
std::string AsKey(const Builder& builder, const Value& value) {
  const bool is_constant = value.literal || value.kind() == Kind::kNull;
  return is_constant ? "CAST(0 AS INTEGER)" : builder.Key(value);
}

bool Aggregates(const Term& term) {
  return (term.kind == Term::Kind::kCall && (term.window || IsAggregate(term.text))) ||
         std::ranges::any_of(term.arguments, Aggregates);
}

// Gives a stored column the type that it has on the server, where a calculation would tell.
void Retype(const Builder& builder, std::string_view physical_type, Column& column) {
  const std::string name = AsciiLower(Trim(Split(physical_type, '(').front()));
  SqlType& type = column.type;
  const std::string stored = type.name;
  const bool is_whole = type.is_exact() && type.scale == 0;
  if (type.kind == Kind::kText) {
    type.is_padded =
        builder.Is(kPostgres | kRedshift | kOracle) && IsAmong(name, "char character nchar bpchar");
    type.ignores_case = builder.Is(kPostgres) && name == "citext";
  } else if (is_whole && builder.Is(kSnowflake | kOracle)) {
    if (type.kind == Kind::kDecimal) type = SqlType::Named("HUGEINT");
  } else if (type.kind == Kind::kInteger && IsAmong(name, "numeric decimal number")) {
    type = SqlType::Decimal(type.digits, 0);
  } else if (is_whole && IsAmong(name, "int integer int4 serial smallint int2 tinyint") &&
             !builder.Is(kBigQuery | kMySql)) {
    type = SqlType::Named("INTEGER");
  } else if (is_whole && type.kind == Kind::kDecimal &&
             IsAmong(name, "bigint int8 int64 long bigserial int integer")) {
    type = SqlType::Named(builder.Is(kMySql) ? "HUGEINT" : "BIGINT");
  }
  column.needs_cast = type.name != stored;
}

}  // namespace

std::string Translator::WholeQuery(const Query& query) { return OfQuery(query).sql; }

Translator::Rows Translator::OfQuery(const Query& query) {
  const size_t outer = named_.size();
  std::string with;
  for (const Source& source : query.with) {
    Rows rows = OfQuery(*source.query);
    with += (with.empty() ? "WITH " : ", ") + QuoteIdentifier(source.alias);
    Rename(rows.columns, source, with);
    with += fmt::format(" AS ({}) ", rows.sql);
    named_.push_back({.alias = source.alias, .columns = std::move(rows.columns)});
  }
  // Without a limit, the order of the rows changes no answer.
  const bool is_limited = !query.limit.empty() || !query.offset.empty();
  const auto order_by = is_limited ? std::span(query.order_by) : std::span<const Ordering>();
  if (query.selects.size() > 1 && !order_by.empty()) {
    builder_.dialect().Refuse("the first rows of a set operation", "make it a subquery");
  }
  Rows rows =
      query.selects.size() > 1 ? OfSetOperation(query) : OfSelect(query.selects.front(), order_by);
  rows.sql.insert(0, with);
  if (!query.limit.empty()) rows.sql += " LIMIT " + query.limit;
  if (!query.offset.empty()) rows.sql += " OFFSET " + query.offset;
  named_.resize(outer);
  return rows;
}

Translator::Rows Translator::OfSetOperation(const Query& query) {
  const auto intersects = [](const std::string& name) { return name.starts_with("INTERSECT"); };
  const auto& operations = query.operations;
  if (std::ranges::any_of(operations, intersects) && !std::ranges::all_of(operations, intersects)) {
    builder_.dialect().Refuse("INTERSECT beside another set operation", "add parentheses");
  }
  const bool compares =
      std::ranges::any_of(operations, [](const std::string& name) { return name != "UNION ALL"; });
  std::vector<Rows> parts;
  parts.reserve(query.selects.size());
  for (const Select& select : query.selects) parts.push_back(OfSelect(select, {}));
  Rows whole{.columns = parts.front().columns};
  std::vector<std::vector<std::string>> lists(parts.size());
  for (auto [index, column] : std::views::enumerate(whole.columns)) {
    std::vector<Value> values;
    for (const Rows& part : parts) {
      if (part.columns.size() != whole.columns.size()) {
        throw Error(codes::kInvalidSql,
                    "the sides of a set operation have different numbers of columns");
      }
      values.push_back({.sql = fmt::format("#{}", index + 1), .type = part.columns[index].type});
    }
    if (!builder_.Unify(values))
      builder_.dialect().Refuse("a set operation on columns of different kinds");
    column.type = builder_.Make("coalesce($*)", values).type;
    for (auto [list, value] : std::views::zip(lists, values)) {
      list.push_back(fmt::format("{} AS {}", compares ? builder_.Key(value) : value.sql,
                                 QuoteIdentifier(column.name)));
    }
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) whole.sql += fmt::format(" {} ", operations[i - 1]);
    whole.sql += fmt::format("SELECT {} FROM ({})", Listed(lists[i]), parts[i].sql);
  }
  return whole;
}

Translator::Rows Translator::OfSelect(const Select& select, std::span<const Ordering> order_by) {
  scopes_.emplace_back();
  std::string rest;
  for (const Source& source : select.from) {
    rest += fmt::format(" {} {}", rest.empty() ? "FROM" : source.join, OfSource(source));
    rest += OfJoinCondition(source);
  }
  const std::vector<Select::Item> items = ExpandStars(select);
  scopes_.back().items = items;
  if (select.where) rest += " WHERE " + OfCondition(*select.where);
  rest += OfGroups(select, items);

  Rows rows;
  std::vector<std::string> list;
  std::vector<std::string> keys;
  for (const auto& [term, alias] : items) {
    scopes_.back().items = std::span(items).first(list.size());
    const Value value = Shown(OfTerm(term));
    const std::string name =
        !alias.empty() ? alias
                       : (term.path.empty() ? fmt::format("_c{}", list.size()) : term.path.back());
    rows.columns.push_back({name, value.type});
    list.push_back(fmt::format("{} AS {}", value.sql, QuoteIdentifier(name)));
    keys.push_back(AsKey(builder_, value));
  }
  scopes_.back().items = items;
  scopes_.back().prefers_aliases = builder_.Is(kBigQuery | kMySql);
  if (select.having) rest += " HAVING " + OfCondition(*select.having);
  if (select.qualify) rest += " QUALIFY " + OfCondition(*select.qualify);
  scopes_.back().prefers_aliases = true;
  rest += OfOrder(order_by, /*takes_positions=*/true);
  scopes_.pop_back();
  const std::string distinct =
      select.distinct ? fmt::format("DISTINCT ON ({}) ", Listed(keys)) : "";
  rows.sql = fmt::format("SELECT {}{}{}", distinct, Listed(list), rest);
  return rows;
}

Translator::Relation Translator::TableRelation(const std::string& name) {
  Relation relation{.alias = name,
                    .columns = builder_.engine().Describe("FROM " + QuoteIdentifier(name))};
  if (name == tables_.own) relation.synonym = tables_.own_synonym;
  for (Column& column : relation.columns) {
    Retype(builder_, tables_.physical_type(name, column.name), column);
  }
  return relation;
}

void Translator::Rename(std::vector<Column>& columns, const Source& source,
                        std::string& sql) const {
  if (source.column_aliases.empty()) return;
  if (source.column_aliases.size() != columns.size()) {
    builder_.dialect().Refuse(
        fmt::format("\"{}\" with names for only some of its columns", source.alias));
  }
  for (auto [column, alias] : std::views::zip(columns, source.column_aliases)) column.name = alias;
  sql += Quoted(source.column_aliases);
}

// Adds its relation to the scope.
std::string Translator::OfSource(const Source& source) {
  Relation relation{.alias = fmt::format("_lakepact_{}", ++unnamed_)};
  Source renaming{.alias = source.alias, .column_aliases = source.column_aliases};
  std::string sql;
  if (source.query) {
    // It does not see the tables beside it.
    Scope beside = std::exchange(scopes_.back(), {});
    Rows rows = OfQuery(*source.query);
    scopes_.back() = std::move(beside);
    sql = fmt::format("({})", rows.sql);
    relation.columns = std::move(rows.columns);
  } else if (source.array) {
    const Value array = OfTerm(*source.array);
    if (array.kind() != Kind::kList || source.alias.empty())
      builder_.dialect().Refuse("this UNNEST", "give it an array and an alias");
    sql = fmt::format("(SELECT unnest({}))", array.sql);
    relation.columns = {{.type = builder_.Make("$1[1]", {array}).type}};
    if (renaming.column_aliases.empty()) renaming.column_aliases = {source.alias};
  } else if (const auto named = std::ranges::find_last_if(
                 named_,
                 [&](const Relation& each) {
                   return source.table.size() == 1 &&
                          EqualsIgnoreAsciiCase(each.alias, source.table.front());
                 });
             !named.empty()) {
    relation = named.front();
    sql = QuoteIdentifier(relation.alias);
  } else if (const std::optional<std::string> table = tables_.Find(source.table)) {
    relation = TableRelation(*table);
    sql = QuoteIdentifier(*table);
  } else {
    throw Error(
        codes::kSqlRefused,
        fmt::format("a contract's SQL may not read \"{}\", which is not a table of the contract",
                    fmt::join(source.table, ".")),
        "write one SELECT over the contract's own table, or one expression");
  }
  if (!source.alias.empty())
    relation = {.alias = source.alias, .columns = std::move(relation.columns)};
  sql += " AS " + QuoteIdentifier(relation.alias);
  Rename(relation.columns, renaming, sql);
  relation.merged = source.using_columns;
  relation.yields = !source.join.starts_with("RIGHT") && !source.join.starts_with("FULL");
  scopes_.back().relations.push_back(std::move(relation));
  return sql;
}

std::string Translator::OfJoinCondition(const Source& source) {
  if (source.on) return " ON " + OfCondition(*source.on);
  if (source.using_columns.empty()) return "";
  const Relation joined = scopes_.back().relations.back();
  std::vector<std::string> equal;
  for (const std::string& name : source.using_columns) {
    std::array sides = {OfColumn({name}), OfColumn({joined.alias, name})};
    // Only DuckDB's own USING merges the two sides, and that compares them as they are.
    if (!builder_.Unify(sides) ||
        (!joined.yields &&
         std::ranges::any_of(sides, [&](const Value& side) { return builder_.HasKey(side); }))) {
      builder_.dialect().Refuse(fmt::format("USING ({})", name), "join with ON");
    }
    equal.push_back(fmt::format("{} = {}", builder_.Key(sides[0]), builder_.Key(sides[1])));
  }
  return joined.yields ? fmt::format(" ON {}", fmt::join(equal, " AND "))
                       : " USING " + Quoted(source.using_columns);
}

std::vector<Select::Item> Translator::ExpandStars(const Select& select) const {
  const std::vector<Relation>& relations = scopes_.back().relations;
  const auto is_merged = [&](const std::string& name) {
    return std::ranges::any_of(relations,
                               [&](const Relation& each) { return HasName(each.merged, name); });
  };
  std::vector<Select::Item> items;
  for (const Select::Item& item : select.items) {
    if (item.term.kind != Term::Kind::kStar) {
      items.push_back(item);
      continue;
    }
    const bool takes_all = item.term.path.empty();
    for (const Relation& relation : relations) {
      if (!takes_all && !EqualsIgnoreAsciiCase(item.term.path.back(), relation.alias)) continue;
      for (const Column& column : relation.columns) {
        if (takes_all && HasName(relation.merged, column.name)) continue;
        Path path = takes_all && is_merged(column.name) ? Path{column.name}
                                                        : Path{relation.alias, column.name};
        items.push_back({.term = {.kind = Term::Kind::kColumn, .path = std::move(path)}});
      }
    }
  }
  if (items.empty()) builder_.dialect().Break("*");
  return items;
}

Value Translator::OfPositionOrTerm(const Term& term, std::span<const Select::Item> items) {
  const auto position = term.kind == Term::Kind::kNumber ? ParseInt64(term.text) : std::nullopt;
  if (!position || items.empty()) return OfTerm(term);
  if (*position < 1 || *position > std::ssize(items)) builder_.dialect().Break(term.text);
  const bool prefers_aliases = std::exchange(scopes_.back().prefers_aliases, false);
  Value value = OfTerm(items[*position - 1].term);
  scopes_.back().prefers_aliases = prefers_aliases;
  return value;
}

std::string Translator::OfGroups(const Select& select, std::span<const Select::Item> items) {
  std::vector<Term> terms = select.group_by;
  for (const auto [index, item] : std::views::enumerate(items)) {
    if (select.groups_by_all && !Aggregates(item.term))
      terms.push_back({Term::Kind::kNumber, std::to_string(index + 1)});
  }
  if (terms.empty()) return "";
  scopes_.back().prefers_aliases = builder_.Is(kBigQuery);
  std::vector<std::string> keys;
  bool has_keys = false;
  for (const Term& term : terms) {
    // To Oracle, a number here is no position.
    const Value value = OfPositionOrTerm(term, builder_.Is(kOracle) ? items.first(0) : items);
    if (term.text == "row") builder_.dialect().Refuse("a GROUP BY in parentheses", "remove them");
    has_keys = has_keys || builder_.HasKey(value);
    keys.push_back(AsKey(builder_, value));
  }
  scopes_.back().prefers_aliases = false;
  scopes_.back().picks_first = has_keys;
  return " GROUP BY " + Listed(keys);
}

// `constants` are keys that all the rows to be ordered share.
std::string Translator::OfOrder(std::span<const Ordering> order_by, bool takes_positions,
                                std::span<const std::string> constants) {
  std::string sql;
  for (const auto& [term, descending, nulls_first] : order_by) {
    const Value value =
        takes_positions ? OfPositionOrTerm(term, scopes_.back().items) : OfTerm(term);
    const bool matters = !value.literal && !std::ranges::contains(constants, builder_.Key(value));
    if (matters) builder_.RequireOrder({&value, 1});
    if (matters && !nulls_first && builder_.Is(kUnknown))
      builder_.dialect().Refuse("the place of nulls in an order", "add NULLS FIRST or NULLS LAST");
    const bool usual = builder_.Is(descending ? kNullsAreHighest : kNullsAreLowest);
    sql +=
        fmt::format("{}{} {} NULLS {}", sql.empty() ? " ORDER BY " : ", ", AsKey(builder_, value),
                    descending ? "DESC" : "ASC", nulls_first.value_or(usual) ? "FIRST" : "LAST");
  }
  return sql;
}

}  // namespace lakepact::dialect
