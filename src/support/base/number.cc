#include "support/base/number.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstdlib>

#include "support/base/text.h"

namespace lakepact {
namespace {

bool TakeSign(std::string_view& text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  return negative;
}

// The common short form, `-123.45`, without allocating. Nullopt leaves the text to Number.
std::optional<Int128> ParseShortDecimal(std::string_view text, int scale) {
  const bool negative = TakeSign(text);
  if (text.empty() || text.size() > 18 || scale > 18 || text == ".") return std::nullopt;
  int64_t value = 0;
  int fraction = -1;
  for (const char c : text) {
    if (IsDigit(c)) {
      value = value * 10 + (c - '0');
      if (fraction >= 0) ++fraction;
    } else if (c == '.' && fraction < 0) {
      fraction = 0;
    } else {
      return std::nullopt;
    }
  }
  if (fraction > scale) return std::nullopt;
  return (negative ? -value : value) * PowerOfTen(scale - std::max(fraction, 0));
}

}  // namespace

std::optional<Number> Number::Parse(std::string_view text) {
  Number number;
  number.negative_ = TakeSign(text);
  if (const size_t mark = text.find_first_of("eE"); mark != std::string_view::npos) {
    std::string_view digits = text.substr(mark + 1);
    const bool negative = TakeSign(digits);
    const std::optional<int64_t> exponent = ParseInt64(digits);
    if (!exponent || !IsDigit(digits.front()) || digits.size() > 9) return std::nullopt;
    number.exponent_ = negative ? -*exponent : *exponent;
    text = text.substr(0, mark);
  }
  const size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  std::string& digits = number.digits_;
  digits.append(text.substr(0, point)).append(fraction);
  if (digits.empty() || !std::ranges::all_of(digits, IsDigit)) return std::nullopt;

  const size_t kept = digits.find_last_not_of('0') + 1;
  if (kept == 0) return Number();
  number.exponent_ += static_cast<int64_t>(digits.size() - kept) - std::ssize(fraction);
  digits.resize(kept);
  digits.erase(0, digits.find_first_not_of('0'));
  return number;
}

Number::Scaled Number::Scale(int scale) const {
  if (digits_.empty()) return {};
  const int64_t whole_digits = std::ssize(digits_) + exponent_ + scale;
  if (whole_digits > 38) return {.floor = sign() * (kMaxDecimal + 1), .exact = false};
  Int128 magnitude = 0;
  for (int64_t i = 0; i < whole_digits; ++i) {
    magnitude = magnitude * 10 + (i < std::ssize(digits_) ? digits_[i] - '0' : 0);
  }
  if (whole_digits >= std::ssize(digits_)) return {.floor = sign() * magnitude};
  const std::strong_ordering rest = whole_digits < 0
                                        ? std::strong_ordering::less
                                        : std::string_view(digits_).substr(whole_digits) <=> "5";
  if (!negative_) return {.floor = magnitude, .exact = false, .rest = rest};
  return {.floor = -magnitude - 1, .exact = false, .rest = 0 <=> rest};
}

double Number::ToDouble() const {
  // Written without a point, so the locale has no say.
  return std::strtod(fmt::format("{}0{}e{}", negative_ ? "-" : "", digits_, exponent_).c_str(),
                     nullptr);
}

std::strong_ordering operator<=>(const Number& a, const Number& b) {
  if (a.sign() != b.sign()) return a.sign() <=> b.sign();
  auto magnitude = std::ssize(a.digits_) + a.exponent_ <=> std::ssize(b.digits_) + b.exponent_;
  if (magnitude == 0) magnitude = a.digits_ <=> b.digits_;
  return a.negative_ ? 0 <=> magnitude : magnitude;
}

Int128 PowerOfTen(int exponent) {
  Int128 power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

std::optional<Int128> ParseDecimal(std::string_view text, int scale) {
  if (const auto value = ParseShortDecimal(text, scale)) return value;
  const std::optional<Number> number = Number::Parse(text);
  if (!number) return std::nullopt;
  const Number::Scaled scaled = number->Scale(scale);
  return scaled.exact ? std::optional(scaled.floor) : std::nullopt;
}

std::string FormatDecimal(Int128 unscaled, int scale) {
  const auto bits = static_cast<UInt128>(unscaled);
  std::string text = fmt::format("{:0{}}", unscaled < 0 ? -bits : bits, std::max(scale, 0) + 1);
  if (scale > 0) text.insert(text.size() - scale, ".");
  if (scale < 0) text.append(-scale, '0');
  return unscaled < 0 ? "-" + text : text;
}

}  // namespace lakepact
