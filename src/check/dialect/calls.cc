#include "check/dialect/calls.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <algorithm>
#include <cctype>
#include <ranges>

#include "check/dialect/arithmetic.h"
#include "check/dialect/casts.h"
#include "check/dialect/forms.h"
#include "check/dialect/patterns.h"
#include "support/base/text.h"
#include "support/sql/faults.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;

// The parameters that ask for a kind, each with the type that null and literals then take.
constexpr std::pair<std::string_view, const char*> kKinds[] = {
    {"bool", "BOOLEAN"},        {"int", "INTEGER"},      {"int32", "INTEGER"},
    {"float", "DOUBLE"},        {"number", "INTEGER"},   {"decimal", "DECIMAL(1,0)"},
    {"text", "VARCHAR"},        {"padded", "VARCHAR"},   {"date", "DATE"},
    {"timestamp", "TIMESTAMP"}, {"moment", "TIMESTAMP"}, {"interval", "INTERVAL"},
    {"list", "INTEGER[]"}};

std::optional<Value> FitKind(const Builder& builder, std::string_view parameter,
                             const Value& given) {
  const SqlType type = SqlType::Named(
      std::ranges::find(kKinds, parameter, [](const auto& kind) { return kind.first; })->second);
  std::optional<Value> value = builder.Coerce(given, type);
  if (!value || parameter == "number") return value;
  if (parameter == "moment") return builder.As(*value, type);
  if (value->kind() != type.kind || (parameter == "float" && given.literal) ||
      (parameter == "int32" && value->type.digits > type.digits)) {
    return std::nullopt;
  }
  return parameter == "text" ? ToText(builder, *value) : value;
}

bool FitsLiteral(const Builder& builder, std::string_view parameter, const Value& value) {
  if (parameter == "digits") return value.integer().has_value();
  if (parameter == "one") return value.integer() == 1;
  if (parameter == "positive") return value.integer() > 0;
  // To Oracle, '' is null.
  if (!value.literal || value.kind() != Kind::kText) {
    return parameter == "plain" && value.kind() == Kind::kNull && builder.Is(kOracle);
  }
  const std::string& text = *value.literal;
  if (parameter == "plain") return text.find_first_of("\\$") == std::string::npos;
  if (parameter == "delimiter") return !text.empty();
  if (parameter == "inert") {
    return !text.empty() && text.find_first_of(R"(\^$.|?*+()[]{})") == std::string::npos;
  }
  if (parameter == "caseless") {
    return std::ranges::none_of(text,
                                [](unsigned char c) { return c > 127 || std::isalpha(c) != 0; });
  }
  return EqualsIgnoreAsciiCase(value.sql, parameter);
}

std::optional<Value> Fit(const Builder& builder, std::string_view parameter, Arguments& arguments,
                         size_t index) {
  if (parameter.starts_with('@')) {
    const std::string_view unit = arguments.Unit(index);
    if (!std::ranges::contains(Split(parameter.substr(1), '|'), unit)) return std::nullopt;
    return Value::Text(std::string(unit));
  }
  const Value& value = arguments[index];
  if (IsAmong(parameter, "any same ordered")) return value;
  if (parameter == "printed" && value.kind() == Kind::kBoolean && builder.Is(kPostgres)) {
    return builder.Make("CASE WHEN $1 THEN 't' WHEN NOT $1 THEN 'f' END", {value});
  }
  if (parameter == "spelt" || parameter == "printed") return ToText(builder, value);
  if (parameter == "regex") return ForExtraction(builder, value);
  if (IsAmong(parameter, "groupless grouped group")) {
    Value pattern = ForGroups(builder, value);
    const int groups = re2::RE2(pattern.literal.value_or("")).NumberOfCapturingGroups();
    const bool fits =
        parameter == "grouped" ? groups > 0 : groups == (parameter == "group" ? 1 : 0);
    return fits ? std::optional(std::move(pattern)) : std::nullopt;
  }
  if (parameter == "flat") {
    const bool fits = value.kind() == Kind::kList && !value.type.name.ends_with("][]");
    return fits ? std::optional(value) : std::nullopt;
  }
  if (parameter == "solid") {
    Value pattern = ForExtraction(builder, value);
    if (re2::RE2::PartialMatch("", pattern.literal.value_or(""))) return std::nullopt;
    return pattern;
  }
  if (parameter.starts_with('\'') ||
      IsAmong(parameter, "digits positive one plain caseless delimiter inert")) {
    return FitsLiteral(builder, parameter, value) ? std::optional(value) : std::nullopt;
  }
  return FitKind(builder, parameter, value);
}

// One for each argument, or nullopt if the form takes another number of them.
std::optional<std::vector<std::string_view>> ParametersOf(const Form& form, size_t count) {
  std::vector<std::string_view> parameters = Split(form.parameters, ' ');
  if (form.parameters.empty()) parameters.clear();
  if (form.parameters.ends_with("...")) {
    parameters.pop_back();
    parameters.resize(std::max(count, parameters.size()), std::string_view(parameters.back()));
  }
  return parameters.size() == count ? std::optional(std::move(parameters)) : std::nullopt;
}

std::optional<std::vector<Value>> FitAll(const Builder& builder, const Form& form,
                                         Arguments& arguments) {
  const auto parameters = ParametersOf(form, arguments.size());
  if (!parameters) return std::nullopt;
  std::vector<Value> values;
  std::vector<Value> alike;
  const auto is_alike = [](std::string_view parameter) {
    return IsAmong(parameter, "same ordered");
  };
  for (const std::string_view parameter : *parameters) {
    std::optional<Value> value = Fit(builder, parameter, arguments, values.size());
    if (!value) return std::nullopt;
    if (is_alike(parameter)) alike.push_back(*value);
    values.push_back(*std::move(value));
  }
  if (!builder.Unify(alike)) return std::nullopt;
  if (form.parameters.contains("ordered")) builder.RequireOrder(alike);
  for (auto next = alike.begin(); auto [parameter, value] : std::views::zip(*parameters, values)) {
    if (is_alike(parameter)) value = *next++;
  }
  return values;
}

// A result that is one of the values is padded, and shown, as they are.
Value Choice(Value result, std::span<const Value> values) {
  for (const Value& value : values) {
    result.type.is_padded = result.type.is_padded || value.type.is_padded;
    result.type.ignores_case = result.type.ignores_case || value.type.ignores_case;
  }
  if (result.kind() == Kind::kDecimal && std::ranges::any_of(values, [](const Value& value) {
        return value.shown_scale.has_value();
      })) {
    result.shown_scale = std::ranges::max(values | std::views::transform(ShownScale));
  }
  return result;
}

std::optional<Value> ApplyForm(const Builder& builder, const std::string& name,
                               Arguments& arguments, const Clauses& clauses) {
  for (const auto forms : {OperatorForms(), FunctionForms(), DateForms(), AggregateForms()}) {
    for (const Form& form : forms) {
      if (!builder.Is(form.systems) || !form.names.contains(name) || !IsAmong(name, form.names) ||
          (!clauses.empty() && !form.sql.contains("$w")) ||
          (clauses.distinct && !form.sql.contains("$d"))) {
        continue;
      }
      const auto values = FitAll(builder, form, arguments);
      if (!values) continue;
      Value result = builder.Make(WithName(form.sql, name), *values, clauses);
      if (name == "sum" && builder.Is(kDatabricks) && result.kind() == Kind::kDecimal) {
        // Its length sets the scale of a quotient.
        return builder.As(result,
                          SqlType::Decimal(values->front().type.digits + 10, result.type.scale));
      }
      const bool chooses = IsAmong(
          name,
          "coalesce nullif greatest least min max sum abs round truncate lag lead first_value");
      return chooses ? Choice(std::move(result), *values) : result;
    }
  }
  return std::nullopt;
}

std::optional<Value> Condition(const Builder& builder, const Value& value) {
  return FitKind(builder, "bool", value);
}

// A server stops at the first operand that settles the result, as in `n <> 0 AND total / n > 1`.
// DuckDB computes them all, so one that may fail is computed only where the others leave it open.
std::optional<Value> Logic(const Builder& builder, bool is_and, Arguments& arguments) {
  std::string sql;
  std::string settled;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<Value> operand = Condition(builder, arguments[i]);
    if (!operand) return std::nullopt;
    if (i > 0) sql += is_and ? " AND " : " OR ";
    sql += i > 0 && operand->sql.contains(sql::kFaultFunction)
               ? fmt::format("CASE {}ELSE {} END", settled, operand->sql)
               : operand->sql;
    settled += fmt::format("WHEN {}{} THEN {} ", is_and ? "NOT " : "", operand->sql, !is_and);
  }
  return builder.Make("$1", {{.sql = std::move(sql), .type = SqlType::Named("BOOLEAN")}});
}

std::optional<Value> Case(const Builder& builder, Arguments& arguments) {
  std::vector<Value> results;
  for (size_t i = 1; i < arguments.size(); i += 2) results.push_back(arguments[i]);
  results.push_back(arguments[arguments.size() - 1]);
  if (!builder.Unify(results)) return std::nullopt;
  std::string sql = "CASE";
  for (size_t i = 0; i + 1 < results.size(); ++i) {
    const std::optional<Value> condition = Condition(builder, arguments[2 * i]);
    if (!condition) return std::nullopt;
    sql += fmt::format(" WHEN {} THEN {}", condition->sql, results[i].sql);
  }
  const Value whole{.sql = fmt::format("{} ELSE {} END", sql, results.back().sql),
                    .type = builder.Make("coalesce($*)", results).type};
  return Choice(builder.Make("$1", {whole}), results);
}

std::optional<Value> Pattern(const Builder& builder, const std::string& name,
                             Arguments& arguments) {
  const std::optional<Value> text = FitKind(builder, "padded", arguments[0]);
  if (!text) return std::nullopt;
  // What follows the pattern are flags, of which the call's own come last, or the escape.
  std::string more = text->type.ignores_case ? "i" : "";
  for (size_t i = 2; i < arguments.size(); ++i) {
    const Value& value = arguments[i];
    if (!value.is_text_literal() && !(value.kind() == Kind::kNull && builder.Is(kOracle)))
      return std::nullopt;
    more.insert(text->type.ignores_case ? 1 : 0, value.literal.value_or(""));
  }
  if (name == "like") return LikeWithClasses(builder, *text, arguments[1], more);
  if (name == "lakepact_search") return Search(builder, *text, arguments[1], more);
  return more.empty() ? std::optional(Similar(builder, *text, arguments[1])) : std::nullopt;
}

std::optional<Value> Mean(const Builder& builder, Arguments& arguments, const Clauses& clauses) {
  const std::optional<Value> value = FitKind(builder, "number", arguments[0]);
  if (!value || !value->type.is_exact()) return std::nullopt;
  Value sum = builder.Make("sum($d$1)$w", {*value}, clauses);
  sum.shown_scale = value->shown_scale;
  return Average(builder, value->type, sum, builder.Make("count($d$1)$w", {*value}, clauses));
}

// An element by its place from 1, which must lie within the array.
std::optional<Value> ElementOrFault(const Builder& builder, Arguments& arguments) {
  const std::optional<Value> index = FitKind(builder, "int", arguments[1]);
  if (!index || arguments[0].kind() != Kind::kList) return std::nullopt;
  return builder.Make(sql::Unless("NOT $n AND ($2 < 1 OR $2 > len($1))", sql::Fault::kNoSuchElement,
                                  "$1[CAST($2 AS BIGINT)]"),
                      {arguments[0], *index});
}

// The calls that no template can say.
std::optional<Value> ApplySpecial(const Builder& builder, const std::string& name,
                                  Arguments& arguments, const Clauses& clauses) {
  const size_t count = arguments.size();
  if (name == "avg" && count == 1) return Mean(builder, arguments, clauses);
  if (!clauses.empty()) return std::nullopt;
  if (name == "null") return Value();
  if (name == "and" || name == "or") return Logic(builder, name == "and", arguments);
  if (name == "case") return Case(builder, arguments);
  if (name == "lakepact_element" && count == 2) return ElementOrFault(builder, arguments);
  if (IsAmong(name, "like strpos replace split_part regexp_replace regexp_substr") && count > 0 &&
      arguments[0].type.ignores_case) {
    if (name != "like")
      builder.dialect().Refuse(fmt::format("{}() of citext", name), "cast it to text");
    return Apply(builder, "ilike", arguments, clauses);
  }
  if (name == "collate_c" && count == 1) {
    Value value = arguments[0];
    value.is_ordered_by_bytes = true;
    return value;
  }
  if (count == 2 && IsAmong(name, "+ - * / %")) {
    return Calculate(builder, name.front(), arguments[0], arguments[1]);
  }
  const bool is_pattern = name == "lakepact_search" || (name == "like" && builder.Is(kSqlServer)) ||
                          (name == "similar_to" && builder.Is(kPostgres | kRedshift));
  return is_pattern && count >= 2 ? Pattern(builder, name, arguments) : std::nullopt;
}

}  // namespace

const Value& Arguments::operator[](size_t index) {
  std::optional<Value>& value = values_[index];
  return value ? *value : value.emplace(translate_(terms_[index]));
}

std::string_view Arguments::Unit(size_t index) const {
  const Term& term = terms_[index];
  if (term.kind == Term::Kind::kString) return UnitNamed(term.text);
  return term.kind == Term::Kind::kColumn && term.path.size() == 1 ? UnitNamed(term.path[0]) : "";
}

std::string Arguments::Describe() const {
  std::string text;
  for (size_t i = 0; i < size(); ++i) {
    const std::optional<Value>& value = values_[i];
    std::string_view word = value ? value->type.Describe() : std::string_view();
    if (!value && !terms_[i].path.empty()) word = terms_[i].path.back();
    if (!value && terms_[i].kind == Term::Kind::kString) word = terms_[i].text;
    if (value && value->is_text_literal()) word = value->sql;
    text += fmt::format("{}{:.40}", i == 0 ? "" : ", ", word.empty() ? "…" : word);
  }
  return text;
}

Value Apply(const Builder& builder, const std::string& name, Arguments& arguments,
            const Clauses& clauses) {
  std::optional<Value> result = ApplySpecial(builder, name, arguments, clauses);
  if (!result) result = ApplyForm(builder, name, arguments, clauses);
  if (result) return *std::move(result);
  const std::string_view shown =
      name.starts_with("lakepact_") ? std::string_view(name).substr(9) : name;
  builder.dialect().Refuse(std::isalpha(static_cast<unsigned char>(name.front())) != 0
                               ? fmt::format("{}({})", shown, arguments.Describe())
                               : fmt::format("{} on {}", name, arguments.Describe()));
}

bool IsAggregate(std::string_view name) {
  return std::ranges::any_of(AggregateForms(),
                             [&](const Form& form) { return IsAmong(name, form.names); });
}

std::string WithName(std::string_view sql, std::string_view name) {
  std::string text(sql);
  for (size_t at = 0; (at = text.find("$0", at)) != std::string::npos;) text.replace(at, 2, name);
  return text;
}

}  // namespace lakepact::dialect
