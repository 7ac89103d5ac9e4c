#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lakepact/datum.h"

namespace lakepact {

/// The largest value of 38 digits, which is the most that a decimal holds.
inline constexpr Int128 kMaxDecimal = [] {
  Int128 value = 0;
  for (int digit = 0; digit < 38; ++digit) value = value * 10 + 9;
  return value;
}();

/// A decimal number of any size, kept exactly as written.
class Number {
 public:
  /// Takes a sign, digits with or without a point, and an exponent.
  static std::optional<Number> Parse(std::string_view text);

  struct Scaled {
    /// Rounded towards minus infinity, and held at one past kMaxDecimal on either side.
    Int128 floor = 0;
    bool exact = true;
    /// How the part that `floor` leaves out compares with a half.
    std::strong_ordering rest = std::strong_ordering::less;
  };
  /// The number times ten to the power of `scale`.
  Scaled Scale(int scale) const;

  /// The nearest double, or an infinity.
  double ToDouble() const;

  /// The digits after the point, without trailing zeros.
  int64_t fraction_digits() const { return exponent_ < 0 ? -exponent_ : 0; }
  int sign() const { return digits_.empty() ? 0 : (negative_ ? -1 : 1); }

  friend bool operator==(const Number&, const Number&) = default;
  friend std::strong_ordering operator<=>(const Number& a, const Number& b);

 private:
  bool negative_ = false;
  std::string digits_;  // No zero at either end; empty for zero.
  int64_t exponent_ = 0;
};

/// Ten to a power from 0 to 38.
Int128 PowerOfTen(int exponent);

/// The unscaled value of `text` as a decimal of that scale, if no digit is lost and 38 suffice.
std::optional<Int128> ParseDecimal(std::string_view text, int scale);

/// In plain notation, with exactly `scale` digits after the point.
std::string FormatDecimal(Int128 unscaled, int scale);

}  // namespace lakepact
