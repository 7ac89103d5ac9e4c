#include "check/dialect/value.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "support/base/prefix.h"
#include "support/base/text.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;

struct Known {
  std::string_view name;
  Kind kind;
  int digits = 0;
};

constexpr Known kTypes[] = {
    {"BOOLEAN", Kind::kBoolean},
    {"TINYINT", Kind::kInteger, 3},
    {"SMALLINT", Kind::kInteger, 5},
    {"INTEGER", Kind::kInteger, 10},
    {"BIGINT", Kind::kInteger, 19},
    {"HUGEINT", Kind::kInteger, kMaxDigits},
    {"FLOAT", Kind::kFloat},
    {"DOUBLE", Kind::kFloat},
    {"VARCHAR", Kind::kText},
    {"DATE", Kind::kDate},
    {"TIMESTAMP", Kind::kTimestamp},
    {"TIMESTAMP_S", Kind::kTimestamp},
    {"TIMESTAMP_MS", Kind::kTimestamp},
    {"TIMESTAMP_NS", Kind::kTimestamp},
    {"TIMESTAMP WITH TIME ZONE", Kind::kTimestamp},
    {"TIME", Kind::kTime},
    {"INTERVAL", Kind::kInterval},
};

}  // namespace

SqlType SqlType::Named(std::string name) {
  if (name.ends_with(']')) return {.name = std::move(name), .kind = Kind::kList};
  if (std::string_view rest = name; TakePrefix(rest, "DECIMAL(")) {
    const std::vector<std::string_view> numbers = Split(rest.substr(0, rest.size() - 1), ',');
    return Decimal(static_cast<int>(ParseInt64(numbers.front()).value_or(0)),
                   static_cast<int>(ParseInt64(numbers.back()).value_or(0)));
  }
  const auto* const known = std::ranges::find(kTypes, name, &Known::name);
  if (known == std::end(kTypes)) return {.name = std::move(name), .kind = Kind::kOther};
  return {.name = std::move(name), .kind = known->kind, .digits = known->digits};
}

SqlType SqlType::Decimal(int digits, int scale) {
  digits = std::min(digits, kMaxDigits);
  return {fmt::format("DECIMAL({},{})", digits, scale), Kind::kDecimal, digits, scale};
}

std::string_view SqlType::Describe() const {
  static constexpr std::array<std::string_view, 12> kWords = {
      "null", "boolean",   "integer", "decimal",  "float", "text",
      "date", "timestamp", "time",    "interval", "array", "object"};
  return kWords[std::to_underlying(kind)];
}

Value Value::Text(std::string text) {
  std::string sql = "'";
  for (const char c : text) sql.append(c == '\'' ? 2 : 1, c);
  return {.sql = sql + "'", .type = SqlType::Named("VARCHAR"), .literal = std::move(text)};
}

Value Value::Number(std::string digits) {
  const auto count =
      static_cast<int>(std::ranges::count_if(digits, [](char c) { return c >= '0' && c <= '9'; }));
  const size_t point = digits.find('.');
  SqlType type = SqlType::Named("DOUBLE");
  if (const std::optional<int64_t> integer = ParseInt64(digits)) {
    type = SqlType::Named(std::in_range<int32_t>(*integer) ? "INTEGER" : "BIGINT");
  } else if (count <= kMaxDigits && digits.find_first_of("eE") == std::string::npos) {
    type = SqlType::Decimal(
        count, point == std::string::npos ? 0 : static_cast<int>(digits.size() - point - 1));
  }
  return {.sql = fmt::format("CAST('{}' AS {})", digits, type.name),
          .type = std::move(type),
          .literal = std::move(digits)};
}

std::optional<int64_t> Value::integer() const {
  return literal && kind() == Kind::kInteger ? ParseInt64(*literal) : std::nullopt;
}

}  // namespace lakepact::dialect
