#include "check/dialect/casts.h"

#include <fmt/format.h>
#include <algorithm>

#include "support/base/text.h"
#include "support/sql/faults.h"

namespace lakepact::dialect {
namespace {

using Kind = SqlType::Kind;

struct TypeName {
  Systems systems;
  std::string_view names;
  std::string_view type;
};

// A decimal that keeps whatever digits a value has.
constexpr std::string_view kFreeDecimal = "DECIMAL(38,18)";

// The first row that fits counts. A decimal's type is for when the cast gives it no numbers.
constexpr TypeName kTypeNames[] = {
    {kSnowflake | kOracle, "int integer smallint bigint tinyint", "HUGEINT"},
    {kBigQuery, "int64 int integer smallint bigint tinyint", "BIGINT"},
    {kMySql, "signed", "BIGINT"},
    {kPostgres | kRedshift, "int8", "BIGINT"},
    {kAll, "bigint long", "BIGINT"},
    {kAll, "int integer int4", "INTEGER"},
    {kAll, "smallint int2", "SMALLINT"},
    {kDatabricks | kTrino, "tinyint", "TINYINT"},
    {kPostgres | kOracle, "numeric decimal number", kFreeDecimal},
    {kBigQuery, "bignumeric bigdecimal", kFreeDecimal},
    {kBigQuery, "numeric decimal", "DECIMAL(38,9)"},
    {kSnowflake | kTrino, "numeric decimal number", "DECIMAL(38,0)"},
    {kRedshift | kSqlServer, "numeric decimal", "DECIMAL(18,0)"},
    {kMySql | kDatabricks, "numeric decimal", "DECIMAL(10,0)"},
    {kMySql | kDatabricks, "float", "FLOAT"},
    {kSnowflake | kMySql, "real float4", "DOUBLE"},
    {kKnown & ~kOracle, "real float4", "FLOAT"},
    {kKnown & ~kOracle, "float", "DOUBLE"},
    {kAll, "double float8 float64 binary_double", "DOUBLE"},
    {kAll, "text string varchar nvarchar varchar2", "VARCHAR"},
    {kMySql, "char", "VARCHAR"},
    {kAll, "boolean bool", "BOOLEAN"},
    {kSqlServer, "bit", "BOOLEAN"},
    {kAll, "date", "DATE"},
    {kKnown, "time", "TIME"},
    {kBigQuery | kDatabricks, "timestamp", "TIMESTAMP WITH TIME ZONE"},
    {kAll & ~kSqlServer, "timestamp timestamp_ntz", "TIMESTAMP"},
    {kKnown, "datetime datetime2", "TIMESTAMP"},
    {kAll, "timestamptz timestamp_tz timestamp_ltz datetimeoffset", "TIMESTAMP WITH TIME ZONE"},
    {kAll, "interval", "INTERVAL"},
};

// How text is read as a kind. What is `valid` is cast, what is `doubtful` stops the run, and the
// rest is invalid. Both are regular expressions for the text without the spaces around it.
struct Reading {
  Systems systems;
  Kind kind;
  std::string_view valid;
  std::string_view doubtful;
};

constexpr std::string_view kInteger = R"([+-]?\d+)";
constexpr std::string_view kNumber = R"([+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)";
constexpr std::string_view kFloat = R"((?i)[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|infinity|inf|nan))";
constexpr std::string_view kOddNumber =
    R"((?is)[+-]?(0[xob][0-9a-f_]+|[\d.]+(_[\d.]+)+|[\d.]+[df]|inf.*|nan)|.*[\t\n\r].*)";
constexpr std::string_view kDay = R"(\d{4}-\d\d-\d\d)";
constexpr std::string_view kClock =
    R"(\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?(Z|\+00(:?00)?)?)?)?)";
// For a type without a zone, some systems drop the offset and others apply it.
constexpr std::string_view kInstant =
    R"(\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?(Z|[+-]\d\d(:?\d\d)?)?)?)?)";
constexpr std::string_view kAnything = "(?s).*";
constexpr std::string_view kOddMoment =
    R"((?is).*\d.*|.?infinity|epoch|now|today|tomorrow|yesterday)";
constexpr std::string_view kAnyDigitsOrNone = R"((?s).*\d.*|)";
// MySQL reads what it can of any text, so that '12abc' is 12.
constexpr Systems kLenient = kMySql | kUnknown;

constexpr Reading kReadings[] = {
    {kLenient, Kind::kInteger, kInteger, kAnything},
    {kLenient, Kind::kDecimal, kNumber, kAnything},
    {kLenient, Kind::kFloat, kNumber, kAnything},
    {kSnowflake | kOracle, Kind::kInteger, kNumber, kOddNumber},
    {kSqlServer, Kind::kInteger, kInteger, "[+-]?"},
    {kTrino, Kind::kInteger, kInteger, R"((?s)\s.*|.*\s)"},
    {kAll, Kind::kInteger, kInteger, kOddNumber},
    {kSqlServer, Kind::kDecimal, R"([+-]?(\d+\.?\d*|\.\d+))", "[+.-]"},
    {kAll, Kind::kDecimal, kNumber, kOddNumber},
    {kSqlServer, Kind::kFloat, kNumber, R"(|.*\d[dD].*)"},
    {kTrino, Kind::kFloat, R"([+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|Infinity|NaN))",
     "(?i).*[0-9.][df]|.?0x.*"},
    {kAll, Kind::kFloat, kFloat, kOddNumber},
    {kPostgres | kSnowflake | kDatabricks, Kind::kBoolean, "(?i)true|false|t|f|yes|no|y|n|1|0",
     "(?i)o.*|tr.*|fa.*|ye"},
    {kKnown, Kind::kBoolean, "(?i)true|false", kAnything},
    {kSqlServer, Kind::kDate, kClock, kAnyDigitsOrNone},
    {kSqlServer, Kind::kTimestamp, kClock, kAnyDigitsOrNone},
    {kPostgres | kRedshift | kSnowflake | kMySql | kDatabricks, Kind::kDate, kClock, kOddMoment},
    {kBigQuery | kTrino, Kind::kDate, kDay, R"([+-]?\d+-\d+-\d+.*)"},
    {kKnown & ~kOracle, Kind::kTimestamp, kClock, kOddMoment},
    {kKnown, Kind::kTime, R"(\d\d:\d\d:\d\d(\.\d{1,6})?)", kOddMoment},
};

// The kinds whose text is the same to the server as to DuckDB.
struct Spelling {
  Kind kind;
  Systems systems;
};

constexpr Spelling kSpellings[] = {
    {Kind::kNull, kAll},
    {Kind::kInteger, kAll},
    {Kind::kDecimal, kKnown},
    {Kind::kBoolean, kPostgres | kBigQuery | kSnowflake | kDatabricks | kTrino},
    {Kind::kDate, kKnown & ~kOracle},
    {Kind::kTimestamp, kPostgres},
    {Kind::kTime, kPostgres},
};

constexpr Systems kTruncatesToInteger = kSqlServer | kDatabricks;
constexpr Systems kRoundsFloatsToEven = kPostgres | kMySql;
constexpr Systems kCutsText = kPostgres | kRedshift | kSqlServer | kMySql | kTrino;
constexpr int64_t kSqlServerTextLength = 30;
// From here on, a scale may be one that lakepact chose for a type that declares none.
constexpr int kImpliedScale = 9;

class Caster {
 public:
  Caster(const Builder& builder, const SqlType& type, bool tries)
      : builder_(builder), type_(type), function_(tries ? "TRY_CAST" : "CAST") {}

  std::optional<Value> From(const Value& value) const {
    if (value.kind() == Kind::kNull) return builder_.As(value, type_);
    if (value.kind() == Kind::kText) return FromText(value);
    if (value.type.is_number() && type_.kind == Kind::kInteger) return ToInteger(value);
    if (value.type.is_exact() && type_.kind == Kind::kFloat) return builder_.As(value, type_);
    if (value.kind() == Kind::kFloat && type_.kind == Kind::kDecimal) return ToDecimal(value);
    // Oracle's DATE has a time of day.
    if (value.type.is_moment() && type_.kind == Kind::kDate && builder_.Is(kOracle)) {
      return builder_.Make("date_trunc('second', CAST($1 AS TIMESTAMP))", {value});
    }
    const auto is_number = [](const SqlType& type) {
      return type.is_number() || type.kind == Kind::kBoolean;
    };
    if (value.kind() == type_.kind || (is_number(value.type) && is_number(type_)) ||
        (value.type.is_moment() && type_.is_moment()) ||
        (value.kind() == Kind::kTimestamp && type_.kind == Kind::kTime)) {
      return Plain(value.type.is_moment() && type_.kind != Kind::kTimestamp
                       ? builder_.As(value, "TIMESTAMP")
                       : value);
    }
    return std::nullopt;
  }

 private:
  Value Plain(const Value& value) const {
    return {.sql = fmt::format("{}({} AS {})", function_, value.sql, type_.name), .type = type_};
  }

  std::optional<Value> ToInteger(const Value& value) const {
    if (value.kind() == Kind::kInteger) return Plain(value);
    if (builder_.Is(kUnknown)) return std::nullopt;
    if (builder_.Is(kTruncatesToInteger)) return Plain(builder_.Make("trunc($1)", {value}));
    const bool to_even = value.kind() == Kind::kFloat && builder_.Is(kRoundsFloatsToEven);
    return Plain(to_even ? value : builder_.Make("round($1)", {value}));
  }

  // Most systems take a float's digits as they would print them, so that 1.005 rounds up.
  Value ToDecimal(const Value& value) const {
    if (builder_.Is(kBigQuery | kSnowflake | kSqlServer)) return Plain(value);
    if (!builder_.Is(kPostgres | kRedshift)) return Plain(builder_.As(value, "VARCHAR"));
    return Plain(builder_.Make(
        value.type.name == "FLOAT" ? "printf('%.6g', $1)" : "printf('%.15g', $1)", {value}));
  }

  std::optional<Value> FromText(const Value& value) const {
    if (value.literal && !type_.is_number()) {
      if (std::optional<Value> read = builder_.Coerce(value, type_)) return read;
    }
    const auto* const reading = std::ranges::find_if(kReadings, [&](const Reading& each) {
      return each.kind == type_.kind && builder_.Is(each.systems);
    });
    if (reading == std::end(kReadings)) return std::nullopt;
    // Trino's releases differ on spaces around an integer.
    const bool keeps_spaces = builder_.Is(kTrino) && type_.kind == Kind::kInteger;
    const std::string text = keeps_spaces ? value.sql : fmt::format("trim({}, ' ')", value.sql);
    const auto matches = [&](std::string_view pattern) {
      return fmt::format("regexp_full_match({}, '{}')", text, pattern);
    };
    // DuckDB reads more than any server, such as 1.5 as an integer, so it gets only valid text.
    const std::string invalid = fmt::format("CASE WHEN {} IS NOT NULL THEN '?' END", value.sql);
    const std::string_view valid = type_.name.ends_with("ZONE") ? kInstant : reading->valid;
    return Plain({.sql = fmt::format("CASE WHEN {} THEN {} ELSE {} END", matches(valid), text,
                                     sql::Unless(matches(reading->doubtful),
                                                 sql::Fault::kUnsureSpelling, invalid))});
  }

  const Builder& builder_;
  const SqlType& type_;
  std::string_view function_;
};

// 12.50 is 12.5, and to Oracle 0.5 is .5.
Value WithoutZeros(const Builder& builder, const Value& value) {
  Value text =
      builder.As(builder.As(value, SqlType::Decimal(kMaxDigits, value.type.scale)), "VARCHAR");
  if (value.type.scale > 0) text = builder.Make("rtrim(rtrim($1, '0'), '.')", {text});
  return builder.Is(kOracle) ? builder.Make(R"(regexp_replace($1, '^(-?)0\.', '\1.'))", {text})
                             : text;
}

std::optional<Value> ToLimitedText(const Builder& builder, const Value& value,
                                   std::optional<int64_t> length) {
  std::optional<Value> text = ToText(builder, value);
  if (!text || !length || builder.Is(kDatabricks)) return text;
  const std::string is_long = fmt::format("length({}) > {}", text->sql, *length);
  const bool cuts = builder.Is(kCutsText) && (value.kind() == Kind::kText || builder.Is(kPostgres));
  return Value{.sql = cuts ? fmt::format("left({}, {})", text->sql, *length)
                           : fmt::format("({})", sql::Unless(is_long, sql::Fault::kUnsureSpelling,
                                                             text->sql)),
               .type = text->type};
}

std::optional<Value> CastTo(const Builder& builder, const Value& value, const TypeName& named,
                            std::span<const int64_t> numbers, bool tries) {
  SqlType type = SqlType::Named(std::string(named.type));
  if (type.kind == Kind::kDecimal && !numbers.empty()) {
    const int64_t scale = numbers.size() > 1 ? numbers[1] : 0;
    if (numbers[0] < 1 || numbers[0] > kMaxDigits || scale > numbers[0]) return std::nullopt;
    type = SqlType::Decimal(static_cast<int>(numbers[0]), static_cast<int>(scale));
  } else if (!numbers.empty()) {
    return std::nullopt;
  } else if (named.type == kFreeDecimal && value.type.is_exact()) {
    type = SqlType::Decimal(value.type.digits, value.type.scale);
  }
  return Caster(builder, type, tries).From(value);
}

}  // namespace

std::optional<Value> ToText(const Builder& builder, const Value& value) {
  if (value.kind() == Kind::kText) {
    if (!builder.Is(kPostgres) || (!value.type.is_padded && !value.type.ignores_case)) return value;
    return builder.Make(value.type.is_padded ? "rtrim($1, ' ')" : "$1", {value});
  }
  const bool has_implied_scale = value.type.scale >= kImpliedScale;
  if (value.kind() == Kind::kDecimal &&
      (builder.Is(kOracle | kBigQuery) ||
       (builder.Is(kSnowflake) && value.type.scale == kImpliedScale))) {
    return WithoutZeros(builder, value);
  }
  const auto* const spelling = std::ranges::find(kSpellings, value.kind(), &Spelling::kind);
  if (spelling == std::end(kSpellings) || !builder.Is(spelling->systems) || has_implied_scale ||
      ShownScale(value) != value.type.scale) {
    return std::nullopt;
  }
  // DuckDB writes 0.5 as .5 where a decimal has no room before the point.
  const bool is_decimal = value.kind() == Kind::kDecimal;
  return builder.As(
      is_decimal ? builder.As(value, SqlType::Decimal(kMaxDigits, value.type.scale)) : value,
      "VARCHAR");
}

Value Cast(const Builder& builder, const Value& value, std::string_view type,
           std::span<const int64_t> numbers, bool tries) {
  const auto* const named = std::ranges::find_if(kTypeNames, [&](const TypeName& each) {
    return builder.Is(each.systems) && IsAmong(type, each.names);
  });
  std::optional<Value> result;
  if (named != std::end(kTypeNames) && named->type == "VARCHAR") {
    std::optional<int64_t> length;
    if (builder.Is(kSqlServer) && type != "text") length = kSqlServerTextLength;
    result = ToLimitedText(builder, value, numbers.empty() ? length : numbers.front());
  } else if (named != std::end(kTypeNames)) {
    result = CastTo(builder, value, *named, numbers, tries);
  }
  if (result) return *std::move(result);
  builder.dialect().Refuse(fmt::format("a cast of this {} to {}", value.type.Describe(), type));
}

}  // namespace lakepact::dialect
