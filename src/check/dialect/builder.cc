#include "check/dialect/builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <utility>

#include "support/base/calendar.h"
#include "support/base/text.h"
#include "support/base/yaml.h"
#include "support/sql/faults.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;

constexpr size_t kMaxSqlBytes = 1 << 20;
constexpr int kDoubleDigits = 15;
constexpr Systems kOrdersTextByLocale = kPostgres | kSqlServer | kMySql | kUnknown;
// The others compare a 32-bit float with a decimal as 32-bit floats.
constexpr Systems kComparesAsDoubles = kPostgres | kRedshift | kMySql | kDatabricks;

std::string Expand(const Builder& builder, std::string_view sql, const std::vector<Value>& values,
                   const Clauses& clauses) {
  const auto key = [&](const Value& value) { return builder.Key(value); };
  const auto all = values | std::views::transform(&Value::sql);
  std::string text;
  for (size_t at = 0; at < sql.size(); ++at) {
    if (sql[at] != '$') {
      text += sql[at];
    } else if (const char what = sql[++at]; what == '*') {
      text += fmt::to_string(fmt::join(all, ", "));
    } else if (what == '+') {
      text += fmt::to_string(
          fmt::join(values | std::views::drop(1) | std::views::transform(key), ", "));
    } else if (what == 'n') {
      text += fmt::format("({} IS NULL)", fmt::join(all, " IS NULL OR "));
    } else if (what == 'a') {
      const std::string is_odd = fmt::format("strlen({0}) > length({0})", values.front().sql);
      text += sql::Unless(is_odd, sql::Fault::kUnsureSpelling, values.front().sql);
    } else if (what == 'd') {
      text += clauses.distinct ? "DISTINCT " : "";
    } else if (what == 'w') {
      text += clauses.filter + clauses.window;
    } else {
      text += what == 'k' ? key(values.at(sql[++at] - '1')) : values.at(what - '1').sql;
    }
  }
  return text;
}

// Such as `2 days` or `1 hour 30 minutes`, which every system that takes it reads alike.
bool IsPlainInterval(std::string_view text) {
  const std::string lower = AsciiLower(Trim(text));
  const std::vector<std::string_view> words = Split(lower, ' ');
  for (size_t i = 0; i + 1 < words.size(); i += 2) {
    const std::string_view unit = words[i + 1].substr(0, words[i + 1].find_last_not_of('s') + 1);
    if (!ParseInt64(words[i]) ||
        !IsAmong(unit, "year month mon week day hour minute min second sec") ||
        (i > 0 && lower.contains('-'))) {
      return false;
    }
  }
  return words.size() % 2 == 0;
}

// Whether a literal string stands for a value of `type` without doubt.
bool Spells(std::string_view text, const SqlType& type) {
  if (type.kind == Kind::kInterval) return IsPlainInterval(text);
  const std::optional<DateTime> moment = ParseIsoDateTime(text);
  if (!moment) return false;
  if (type.kind == Kind::kTime) return !moment->day && !moment->offset;
  if (type.kind == Kind::kDate)
    return moment->day && moment->time.value_or(0) == 0 && !moment->offset;
  // Some systems drop the offset of a literal beside a timestamp without a zone.
  return type.kind == Kind::kTimestamp && moment->day &&
         (moment->offset.value_or(0) == 0 || type.name.ends_with("ZONE"));
}

// Of values with different types, the one with the lowest rank decides their common type.
int Rank(const Value& value) {
  if (value.kind() == Kind::kNull) return 3;
  if (value.is_text_literal()) return 2;
  return value.kind() == Kind::kBoolean ? 1 : 0;
}

}  // namespace

Value Builder::Make(std::string_view sql, const std::vector<Value>& arguments,
                    const Clauses& clauses) const {
  Value result{.sql = fmt::format("({})", Expand(*this, sql, arguments, clauses))};
  if (result.sql.size() > kMaxSqlBytes) dialect_.Refuse("so long an expression");
  // The same again on columns of the arguments' types, which binds wherever the real one lies.
  std::vector<Value> stand_ins = arguments;
  std::string columns = "1";
  for (auto [index, value] : std::views::enumerate(stand_ins)) {
    if (value.kind() == Kind::kNull) value = Value();
    if (value.literal || value.kind() == Kind::kNull) continue;
    value.sql = fmt::format("a{}", index);
    columns += fmt::format(", CAST(NULL AS {}) AS {}", value.type.name, value.sql);
  }
  const Clauses bare{.window = clauses.window.empty() ? "" : " OVER ()"};
  const std::string probe =
      fmt::format("SELECT {} FROM (SELECT {})", Expand(*this, sql, stand_ins, bare), columns);
  result.type = engine_.Describe(probe).front().type;
  if (result.kind() == Kind::kText && Is(kOracle))
    result.sql = fmt::format("nullif({}, '')", result.sql);
  return result;
}

Value Builder::As(const Value& value, const SqlType& type) const {
  if (value.type.name == type.name) return value;
  // A long decimal becomes the nearest float only if it is cast through text.
  const bool is_long = value.kind() == Kind::kDecimal && value.type.digits > kDoubleDigits &&
                       type.kind == Kind::kFloat;
  Value result{.sql = fmt::format(
                   fmt::runtime(is_long ? "CAST(CAST({} AS VARCHAR) AS {})" : "CAST({} AS {})"),
                   value.sql, type.name),
               .type = type};
  if (type.kind == Kind::kDecimal && Is(kMySql)) result.shown_scale = ShownScale(value);
  return result;
}

Value Builder::As(const Value& value, std::string type) const {
  return As(value, SqlType::Named(std::move(type)));
}

std::string Builder::Key(const Value& value) const {
  if (value.kind() != Kind::kText) return value.sql;
  std::string key = value.sql;
  if (Is(kMySql | kSqlServer) || value.type.ignores_case) key = fmt::format("lower({})", key);
  if (Is(kMySql)) key = fmt::format("strip_accents({})", key);
  return dialect_.ignores_end_spaces() || value.type.is_padded ? fmt::format("rtrim({}, ' ')", key)
                                                               : key;
}

void Builder::RequireOrder(std::span<const Value> values) const {
  if (values.front().kind() != Kind::kText || !Is(kOrdersTextByLocale) ||
      std::ranges::any_of(values, &Value::is_ordered_by_bytes)) {
    return;
  }
  dialect_.Refuse("the order of text, which depends on the server's collation",
                  Is(kPostgres) ? "add COLLATE \"C\"" : "");
}

std::optional<Value> Builder::Coerce(const Value& value, const SqlType& type) const {
  if (value.kind() == type.kind || (value.type.is_number() && type.is_number()) ||
      (value.type.is_moment() && type.is_moment())) {
    return value;
  }
  if (value.kind() == Kind::kNull) return As(value, type);
  if (value.kind() == Kind::kBoolean && type.is_number()) return As(value, "INTEGER");
  if (value.type.is_number() && type.kind == Kind::kBoolean && Is(kMySql)) {
    return Make("$1 <> 0", {value});
  }
  if (!value.literal || value.kind() != Kind::kText) return std::nullopt;
  const std::string& text = *value.literal;
  if (type.is_number() && IsDecimalNumber(text)) return Value::Number(text);
  if (type.kind == Kind::kBoolean && !Is(kMySql) && IsAmong(AsciiLower(text), "t f true false")) {
    return As(value, type);
  }
  return Spells(text, type) ? std::optional(As(value, type)) : std::nullopt;
}

void Builder::ReadLiteralsBesideDecimals(std::span<Value> values) const {
  if (!Is(kBigQuery) || !std::ranges::contains(values, Kind::kDecimal, &Value::kind)) return;
  for (Value& value : values) {
    if (value.literal && value.kind() == Kind::kFloat) value = Value::Number(*value.literal);
  }
}

// DuckDB by itself may drop digits after the point to make room for those before it.
void Builder::UnifyNumbers(std::span<Value> values) const {
  ReadLiteralsBesideDecimals(values);
  int whole = 0;
  int scale = 0;
  for (const Value& value : values) {
    whole = std::max(whole, value.type.digits - value.type.scale);
    scale = std::max(scale, value.type.scale);
  }
  const bool has_float = std::ranges::contains(values, Kind::kFloat, &Value::kind);
  const bool has_double =
      std::ranges::any_of(values, [](const Value& value) { return value.type.name == "DOUBLE"; });
  const bool has_decimal = std::ranges::contains(values, Kind::kDecimal, &Value::kind);
  for (Value& value : values) {
    if (has_double || (has_float && Is(kComparesAsDoubles))) value = As(value, "DOUBLE");
    if (!has_float && has_decimal) value = As(value, SqlType::Decimal(whole + scale, scale));
  }
}

bool Builder::Unify(std::span<Value> values) const {
  if (values.empty()) return true;
  const SqlType lead = std::ranges::min_element(values, {}, Rank)->type;
  // A literal takes the type of the others. Plain text beside citext makes case count again.
  const bool ignores_case =
      lead.ignores_case && std::ranges::all_of(values, [](const Value& value) {
        return Rank(value) > 0 || value.type.ignores_case;
      });
  for (Value& value : values) {
    std::optional<Value> coerced = Coerce(value, lead);
    if (!coerced) return false;
    value = *std::move(coerced);
    value.type.is_padded = value.literal ? lead.is_padded : value.type.is_padded;
    value.type.ignores_case = ignores_case;
  }
  if (lead.is_number()) UnifyNumbers(values);
  return true;
}

}  // namespace lakepact::dialect
