#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact::dialect {

/// A type as DuckDB spells it, such as `DECIMAL(10,2)`.
struct SqlType {
  enum class Kind {
    kNull,
    kBoolean,
    kInteger,
    kDecimal,
    kFloat,
    kText,
    kDate,
    kTimestamp,
    kTime,
    kInterval,
    kList,
    kOther,
  };

  static SqlType Named(std::string name);
  static SqlType Decimal(int digits, int scale);

  bool is_exact() const { return kind == Kind::kInteger || kind == Kind::kDecimal; }
  bool is_number() const { return is_exact() || kind == Kind::kFloat; }
  bool is_moment() const { return kind == Kind::kDate || kind == Kind::kTimestamp; }
  /// For messages, such as `text`.
  std::string_view Describe() const;

  std::string name = "NULL";
  Kind kind = Kind::kNull;
  /// Of an integer or a decimal: how many digits it can have, and how many lie after the point.
  int digits = 0;
  int scale = 0;
  /// Text of a fixed length, whose trailing spaces are only padding.
  bool is_padded = false;
  /// PostgreSQL's citext.
  bool ignores_case = false;
};

inline constexpr int kMaxDigits = 38;

/// An expression that has been translated.
struct Value {
  static Value Text(std::string text);
  /// `digits` may have a minus sign, a point and an exponent.
  static Value Number(std::string digits);

  SqlType::Kind kind() const { return type.kind; }
  bool is_text_literal() const { return literal && kind() == SqlType::Kind::kText; }
  /// The value of a literal integer.
  std::optional<int64_t> integer() const;

  /// DuckDB's SQL, which needs no parentheses around it.
  std::string sql = "NULL";
  SqlType type;
  /// The text of a literal string, or the digits of a literal number.
  std::optional<std::string> literal;
  /// Text that is ordered by its bytes, whatever the server's collation.
  bool is_ordered_by_bytes = false;
  /// How many digits after the point MySQL shows, if it computes with more.
  std::optional<int> shown_scale;
};

}  // namespace lakepact::dialect
