#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "check/dialect/calls.h"
#include "check/dialect/casts.h"
#include "check/dialect/forms.h"
#include "check/dialect/parser.h"
#include "check/dialect/translator.h"
#include "support/base/text.h"
#include "support/sql/errors.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;
using sql::QuoteIdentifier;

// A synonym may repeat an argument, so nested ones multiply the work.
constexpr int kMaxTerms = 200'000;
constexpr int kMaxDepth = 400;

const Column* Named(const std::vector<Column>& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const Column& column) { return EqualsIgnoreAsciiCase(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

// DECODE(x, a, b, c) is b where x is a, also if both are null, and otherwise c.
std::string DecodeAsCase(size_t arguments) {
  std::string sql = "CASE";
  for (size_t i = 2; i < arguments; i += 2) {
    sql += fmt::format(" WHEN $1 IS NOT DISTINCT FROM ${} THEN ${}", i, i + 1);
  }
  return sql + (arguments % 2 == 0 ? fmt::format(" ELSE ${} END", arguments) : " END");
}

// Empty if the call is no synonym.
std::string Meaning(const Dialect& dialect, const Term& call) {
  const size_t count = call.arguments.size();
  if (call.distinct || call.filter || call.window) return "";
  if (call.text == "decode" && count >= 3) return DecodeAsCase(count);
  for (const Synonym& synonym : Synonyms()) {
    if (dialect.Is(synonym.systems) && synonym.arguments == count &&
        IsAmong(call.text, synonym.names)) {
      return WithName(synonym.sql, call.text);
    }
  }
  return "";
}

}  // namespace

std::string Translator::WholeTerm(const Term& term) {
  scopes_.push_back({.relations = {TableRelation(tables_.own)}});
  return Shown(OfTerm(term)).sql;
}

Value Translator::Shown(const Value& value) const {
  if (ShownScale(value) >= value.type.scale) return value;
  return builder_.Make(fmt::format("round($1, {})", ShownScale(value)), {value});
}

Value Translator::OfTerm(const Term& term) {
  if (++terms_ > kMaxTerms || ++depth_ > kMaxDepth)
    builder_.dialect().Refuse("so long an expression");
  Value value = OfKind(term);
  --depth_;
  return value;
}

Value Translator::OfKind(const Term& term) {
  switch (term.kind) {
    case Term::Kind::kNumber: {
      Value number = Value::Number(term.text);
      if (number.kind() != Kind::kDecimal || !builder_.Is(kBigQuery)) return number;
      number = builder_.As(number, "DOUBLE");
      number.literal = term.text;
      return number;
    }
    case Term::Kind::kString:
      return term.text.empty() && builder_.Is(kOracle) ? Value() : Value::Text(term.text);
    case Term::Kind::kColumn:
      return OfColumn(term.path);
    case Term::Kind::kCall:
      return OfCall(term);
    case Term::Kind::kCast:
    case Term::Kind::kTryCast:
      return OfCast(term);
    case Term::Kind::kQuery:
      return OfSubquery(term);
    case Term::Kind::kStar:
      break;
  }
  builder_.dialect().Break("*");
}

std::string Translator::OfCondition(const Term& term) {
  const Value value = OfTerm(term);
  if (auto condition = builder_.Coerce(value, SqlType::Named("BOOLEAN"))) return condition->sql;
  builder_.dialect().Refuse(fmt::format("{} as a condition", value.type.Describe()));
}

// A path is perhaps a database and a table, then a column, then the properties inside that.
std::optional<Value> Translator::FindColumn(const Scope& scope, const Path& path) const {
  for (size_t at = path.size(); at-- > 0;) {
    const auto holds = [&](const Relation& relation) {
      const bool is_meant = at == 0 || EqualsIgnoreAsciiCase(path[at - 1], relation.alias) ||
                            EqualsIgnoreAsciiCase(path[at - 1], relation.synonym);
      const auto is_it = [&](const std::string& name) {
        return EqualsIgnoreAsciiCase(name, path[at]);
      };
      if (at == 0 && relation.yields && std::ranges::any_of(relation.merged, is_it)) return false;
      return is_meant && Named(relation.columns, path[at]) != nullptr;
    };
    const auto relation = std::ranges::find_if(scope.relations, holds);
    if (relation == scope.relations.end()) continue;
    const Column& column = *Named(relation->columns, path[at]);
    Value value{.sql = QuoteIdentifier(column.name), .type = column.type};
    // If several tables have it, DuckDB knows whether USING has made one column of theirs.
    if (std::ranges::count_if(scope.relations, holds) == 1) {
      value.sql.insert(0, QuoteIdentifier(relation->alias) + ".");
    }
    if (column.needs_cast) value.sql = fmt::format("CAST({} AS {})", value.sql, column.type.name);
    if (scope.picks_first) value.sql = fmt::format("first({})", value.sql);
    for (const std::string& property : path | std::views::drop(at + 1)) {
      value = builder_.Make("struct_extract($1, $2)", {value, Value::Text(property)});
    }
    if (value.kind() == Kind::kText && builder_.Is(kOracle))
      value.sql = fmt::format("nullif({}, '')", value.sql);
    return value;
  }
  return std::nullopt;
}

// An alias stands for its expression, in which only the aliases before it count.
std::optional<Value> Translator::FindAlias(const Path& path) {
  const Scope before = scopes_.back();
  const auto item = std::ranges::find_if(before.items, [&](const Select::Item& each) {
    return path.size() == 1 && EqualsIgnoreAsciiCase(each.alias, path.front());
  });
  if (item == before.items.end()) return std::nullopt;
  scopes_.back().items = {before.items.begin(), item};
  scopes_.back().prefers_aliases = false;
  Value value = OfTerm(item->term);
  scopes_.back() = before;
  return value;
}

Value Translator::OfColumn(const Path& path) {
  std::optional<Value> value = scopes_.back().prefers_aliases ? FindAlias(path) : std::nullopt;
  for (const Scope& scope : std::views::reverse(scopes_)) {
    if (!value) value = FindColumn(scope, path);
  }
  if (!value) value = FindAlias(path);
  if (value) return *std::move(value);
  std::vector<std::string_view> names;
  for (const Relation& relation : scopes_.back().relations) {
    for (const Column& column : relation.columns) names.push_back(column.name);
  }
  const std::string hint = SuggestClosest(path.back(), names);
  throw sql::NoColumnError(fmt::to_string(fmt::join(path, ".")),
                           hint.empty() ? "use a column's stored name" : hint);
}

Clauses Translator::ClausesOf(const Term& call) {
  Clauses clauses{.distinct = call.distinct};
  if (call.filter) clauses.filter = fmt::format(" FILTER (WHERE {})", OfCondition(*call.filter));
  if (!call.window) return clauses;
  std::vector<std::string> keys;
  keys.reserve(call.window->partition_by.size());
  for (const Term& term : call.window->partition_by) keys.push_back(builder_.Key(OfTerm(term)));
  const std::string window =
      fmt::format("{}{}{}", keys.empty() ? "" : "PARTITION BY ", fmt::join(keys, ", "),
                  OfOrder(call.window->order_by, /*takes_positions=*/false, keys));
  clauses.window = fmt::format(" OVER ({}{})", window, call.window->frame);
  return clauses;
}

Value Translator::OfCall(const Term& call) {
  const Dialect& dialect = builder_.dialect();
  if (const std::string meaning = Meaning(dialect, call); !meaning.empty()) {
    return OfTerm(Parser(meaning, dialect, [](std::string_view) {
                    return std::nullopt;
                  }).ParseWith(call.arguments));
  }
  const bool picks_first = scopes_.back().picks_first;
  const bool prefers_aliases = scopes_.back().prefers_aliases;
  if (!call.window && IsAggregate(call.text)) {
    scopes_.back().picks_first = false;
    scopes_.back().prefers_aliases = false;
  }
  Arguments arguments(call.arguments, [this](const Term& term) { return OfTerm(term); });
  Value value = Apply(builder_, call.text, arguments, ClausesOf(call));
  scopes_.back().picks_first = picks_first;
  scopes_.back().prefers_aliases = prefers_aliases;
  return value;
}

Value Translator::OfCast(const Term& cast) {
  std::vector<int64_t> numbers;
  for (const Term& number : cast.arguments | std::views::drop(1)) {
    numbers.push_back(ParseInt64(number.text).value_or(0));
  }
  const Value value = OfTerm(cast.arguments.front());
  return builder_.Make(
      "$1", {Cast(builder_, value, cast.text, numbers, cast.kind == Term::Kind::kTryCast)});
}

Value Translator::OfSubquery(const Term& term) {
  const Rows rows = OfQuery(*term.query);
  const SqlType boolean = SqlType::Named("BOOLEAN");
  if (term.text == "exists")
    return {.sql = fmt::format("(EXISTS ({}))", rows.sql), .type = boolean};
  if (term.text == "in") return OfMembership(term.arguments.front(), rows);
  if (rows.columns.size() != 1) builder_.dialect().Refuse("a value of several columns");
  return {.sql = fmt::format("({})", rows.sql), .type = rows.columns.front().type};
}

Value Translator::OfMembership(const Term& wanted, const Rows& rows) {
  const bool is_row = wanted.kind == Term::Kind::kCall && wanted.text == "row";
  const auto parts = is_row ? std::span(wanted.arguments) : std::span(&wanted, 1);
  if (parts.size() != rows.columns.size())
    builder_.dialect().Refuse("IN with unequal numbers of columns");
  std::vector<std::string> names;
  std::vector<std::string> left;
  std::vector<std::string> right;
  std::vector<std::string> equal;
  for (const auto& [part, column] : std::views::zip(parts, rows.columns)) {
    names.push_back(fmt::format("_lakepact_{}", ++unnamed_));
    std::array values = {OfTerm(part), Value{.sql = names.back(), .type = column.type}};
    if (!builder_.Unify(values)) {
      builder_.dialect().Refuse(
          fmt::format("{} IN a query of {}", values[0].type.Describe(), column.type.Describe()));
    }
    left.push_back(builder_.Key(values[0]));
    right.push_back(builder_.Key(values[1]));
    equal.push_back(fmt::format("{} = {}", left.back(), right.back()));
  }
  const std::string from =
      fmt::format("FROM ({}) AS _lakepact_in({})", rows.sql, fmt::join(names, ", "));
  std::string sql = fmt::format("{} IN (SELECT {} {})", left.front(), right.front(), from);
  if (is_row) {
    // Without a match it is null if a row differs only where one side is null. Asking first which
    // side that is keeps each search small.
    const auto undecided = [&](const std::vector<std::string>& side) {
      return fmt::format("EXISTS (SELECT 1 {} WHERE ({} IS NULL) AND ({}) IS NULL)", from,
                         fmt::join(side, " IS NULL OR "), fmt::join(equal, " AND "));
    };
    sql = fmt::format(
        "CASE WHEN EXISTS (SELECT 1 {} WHERE {}) THEN true WHEN NOT ({} OR {}) THEN false END",
        from, fmt::join(equal, " AND "), undecided(left), undecided(right));
  }
  return builder_.Make("$1", {{.sql = std::move(sql), .type = SqlType::Named("BOOLEAN")}});
}

}  // namespace lakepact::dialect
