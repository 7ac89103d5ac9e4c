#include "check/dialect/arithmetic.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "check/dialect/exact_decimals.h"
#include "support/sql/faults.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;

// 7 / 2 is the integer 3 in the first set of systems, and the float 3.5 in the second. In the rest
// it is a decimal.
constexpr Systems kDividesToInteger = kPostgres | kRedshift | kSqlServer | kTrino;
constexpr Systems kDividesToFloat = kBigQuery | kDatabricks;
constexpr Systems kTruncatesQuotients = kRedshift | kSqlServer | kMySql;
// For the systems whose decimals have no fixed length.
constexpr int kFreeScale = 20;
constexpr int kBigQueryScale = 9;
// MySQL shows a quotient with four more digits than its dividend has, and computes it in groups of
// nine digits.
constexpr int kMySqlIncrement = 4;
constexpr int kMySqlWord = 9;

// A literal counts with the digits that it has.
SqlType AsDecimal(const Value& value) {
  if (!value.literal || value.kind() != Kind::kInteger) {
    return SqlType::Decimal(value.type.digits, value.type.scale);
  }
  return SqlType::Decimal(static_cast<int>(value.literal->size()), 0);
}

SqlType QuotientType(const Builder& builder, const SqlType& a, const SqlType& b) {
  const int whole = a.digits - a.scale + b.scale;
  const auto fitted = [&](int least, int wanted) {
    const int scale = std::max(least, std::min(wanted, kMaxDigits - whole));
    return SqlType::Decimal(whole + scale, scale);
  };
  if (builder.Is(kSqlServer | kDatabricks)) return fitted(6, a.scale + b.digits + 1);
  if (builder.Is(kRedshift)) return fitted(4, a.scale + b.digits - b.scale + 1);
  int scale = std::max(a.scale, kFreeScale);
  if (builder.Is(kTrino)) scale = std::max(a.scale, b.scale);
  if (builder.Is(kSnowflake)) scale = std::max(a.scale, std::min(a.scale + 6, 12));
  if (builder.Is(kBigQuery) && std::max(a.scale, b.scale) <= kBigQueryScale) scale = kBigQueryScale;
  if (builder.Is(kMySql)) {
    const auto in_words = [](int digits) {
      return (digits + kMySqlWord - 1) / kMySqlWord * kMySqlWord;
    };
    scale = std::min(scale, std::max(in_words(a.scale) + in_words(b.scale),
                                     in_words(a.scale + b.scale + kMySqlIncrement)));
  }
  return SqlType::Decimal(whole + scale, scale);
}

Value DivideDecimals(const Builder& builder, const Value& a, const Value& b) {
  Value quotient =
      ExactDecimal(builder, '/', a, b, QuotientType(builder, AsDecimal(a), AsDecimal(b)),
                   builder.Is(kTruncatesQuotients));
  if (builder.Is(kMySql)) quotient.shown_scale = ShownScale(a) + kMySqlIncrement;
  return quotient;
}

Value MultiplyDecimals(const Builder& builder, const Value& a, const Value& b) {
  const SqlType x = AsDecimal(a);
  const SqlType y = AsDecimal(b);
  const int widest = std::max(x.scale, y.scale);
  const int most = builder.Is(kBigQuery) && widest <= kBigQueryScale ? kBigQueryScale
                                                                     : std::max(widest, kFreeScale);
  const SqlType type = SqlType::Decimal(x.digits + y.digits + 1, std::min(x.scale + y.scale, most));
  if (x.scale + y.scale > most) return ExactDecimal(builder, '*', a, b, type, /*truncates=*/false);
  // DuckDB keeps the product of two 64-bit decimals to 64 bits.
  const Value wide = builder.As(a, SqlType::Decimal(kMaxDigits, x.scale));
  return builder.As(builder.Make("$1 * $2", {wide, builder.As(b, y)}), type);
}

Value OfDecimals(const Builder& builder, char sign, const Value& a, const Value& b) {
  if (sign == '/') return DivideDecimals(builder, a, b);
  Value result;
  if (sign == '*') {
    result = MultiplyDecimals(builder, a, b);
  } else {
    const SqlType x = AsDecimal(a);
    const SqlType y = AsDecimal(b);
    const int scale = std::max(x.scale, y.scale);
    const SqlType type =
        SqlType::Decimal(std::max(x.digits - x.scale, y.digits - y.scale) + scale + 1, scale);
    result =
        builder.Make(fmt::format("$1 {} $2", sign), {builder.As(a, type), builder.As(b, type)});
  }
  if (builder.Is(kMySql)) {
    result.shown_scale =
        sign == '*' ? ShownScale(a) + ShownScale(b) : std::max(ShownScale(a), ShownScale(b));
  }
  return result;
}

// An integer as wide as the server computes with, since DuckDB's would overflow sooner.
Value Widened(const Builder& builder, const Value& value) {
  std::string name = builder.Is(kBigQuery | kMySql | kUnknown) ? "BIGINT" : "INTEGER";
  if (builder.Is(kSnowflake | kOracle)) name = "HUGEINT";
  const SqlType type = SqlType::Named(std::move(name));
  return value.type.digits < type.digits ? builder.As(value, type) : value;
}

Value Unguarded(const Builder& builder, char sign, const Value& a, const Value& b) {
  const bool are_integers = a.kind() == Kind::kInteger && b.kind() == Kind::kInteger;
  const std::string sql = fmt::format("$1 {} $2", sign);
  if (a.type.name == "FLOAT" && b.type.name == "FLOAT" && !builder.Is(kMySql)) {
    return builder.Make(sql, {a, b});
  }
  if (!a.type.is_exact() || !b.type.is_exact() ||
      (are_integers && sign == '/' && builder.Is(kDividesToFloat))) {
    return builder.Make(sql, {builder.As(a, "DOUBLE"), builder.As(b, "DOUBLE")});
  }
  if (sign == '/' && builder.Is(kUnknown)) {
    builder.dialect().Refuse("a division of exact numbers", "cast one of them to DOUBLE PRECISION");
  }
  if (!are_integers || (sign == '/' && !builder.Is(kDividesToInteger))) {
    return OfDecimals(builder, sign, a, b);
  }
  return builder.Make(sign == '/' ? "$1 // $2" : sql, {Widened(builder, a), Widened(builder, b)});
}

}  // namespace

std::optional<Value> Calculate(const Builder& builder, char sign, const Value& a, const Value& b) {
  const SqlType integer = SqlType::Named("INTEGER");
  const std::optional<Value> left = builder.Coerce(a, integer);
  const std::optional<Value> right = builder.Coerce(b, integer);
  // To SQL Server, '1' + '2' is '12'.
  if (!left || !right || (!a.type.is_number() && !b.type.is_number() && (a.literal || b.literal))) {
    return std::nullopt;
  }
  std::array values = {*left, *right};
  builder.ReadLiteralsBesideDecimals(values);
  const auto& [x, y] = values;
  Value result = Unguarded(builder, sign, x, y);
  const bool may_be_zero = !y.literal || y.literal->find_first_of("123456789") == std::string::npos;
  if ((sign != '/' && sign != '%') || !may_be_zero) return result;
  if (sign == '%' && builder.Is(kOracle)) {
    result.sql = fmt::format("(CASE WHEN {} = 0 THEN {} ELSE {} END)", y.sql,
                             builder.As(x, result.type).sql, result.sql);
  } else if (builder.Is(kMySql)) {
    result.sql = fmt::format("(CASE WHEN {} <> 0 THEN {} END)", y.sql, result.sql);
  } else if (!builder.Is(kTrino) || result.kind() != Kind::kFloat) {
    const std::string is_zero = fmt::format("{} = 0 AND {} IS NOT NULL", y.sql, x.sql);
    result.sql = fmt::format("({})", sql::Unless(is_zero, sql::Fault::kDivisionByZero, result.sql));
  }
  return result;
}

// Without rows the sum is null, so a count of zero divides nothing.
Value Average(const Builder& builder, const SqlType& of, const Value& sum, const Value& count) {
  if (builder.Is(kPostgres)) return DivideDecimals(builder, sum, count);
  if (builder.Is(kTrino) && of.kind == Kind::kInteger) {
    return Unguarded(builder, '/', builder.As(sum, "DOUBLE"), count);
  }
  if (of.kind == Kind::kInteger || !builder.Is(kRedshift | kSqlServer | kDatabricks)) {
    return Unguarded(builder, '/', sum, count);
  }
  int scale = of.scale;
  if (builder.Is(kSqlServer)) scale = std::max(scale, 6);
  if (builder.Is(kDatabricks)) scale = std::min(scale + 4, kMaxDigits);
  return ExactDecimal(builder, '/', sum, count, SqlType::Decimal(kMaxDigits, scale),
                      builder.Is(kTruncatesQuotients));
}

}  // namespace lakepact::dialect
