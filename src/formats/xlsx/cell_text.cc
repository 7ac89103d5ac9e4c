#include "formats/xlsx/cell_text.h"

#include <fmt/format.h>
#include <utf8proc.h>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "support/base/calendar.h"

namespace lakepact::xlsx {
namespace {

constexpr int kShownDigits = 15;
// No decimal type has more digits.
constexpr int kMaxPlainDigits = 38;
constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;

// As days since 1970.
constexpr int64_t kLastDayOf1899 = -25'568;
constexpr int64_t kFirstDayOf1904 = -24'107;
constexpr int64_t kLastDayOf9999 = 2'932'896;
// Excel takes 1900 for a leap year, and gives its 29 February this number.
constexpr int64_t kFalseLeapDay = 60;

constexpr size_t kEscapeSize = 7;

std::optional<double> ParseStored(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

bool IsPlainInteger(std::string_view text) {
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.front() != '0' &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

// `1.5e+16` and `1.5e-07` in plain digits.
std::string WithoutExponent(std::string text) {
  const size_t mark = text.find('e');
  if (mark == std::string::npos) return text;
  const int exponent = std::stoi(text.substr(mark + 1));
  if (std::abs(exponent) >= kMaxPlainDigits) return text;
  std::string digits = text.substr(0, mark);
  std::erase_if(digits, [](char c) { return c == '.' || c == '-'; });
  const char* const sign = text.starts_with('-') ? "-" : "";
  if (exponent < 0) return fmt::format("{}0.{}{}", sign, std::string(-exponent - 1, '0'), digits);
  return fmt::format("{}{:0<{}}", sign, digits, exponent + 1);
}

// The hours may exceed 23.
std::string ClockText(int64_t millis) {
  const int64_t seconds = millis / 1000;
  const std::string text =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  return millis % 1000 == 0 ? text : fmt::format("{}.{:03}", text, millis % 1000);
}

// Two days that Excel shows do not exist. They are spelt as it spells them, so their casts fail.
std::optional<std::string> DayText(int64_t serial, bool counts_from_1904) {
  if (!counts_from_1904 && serial == 0) return "1900-01-00";
  if (!counts_from_1904 && serial == kFalseLeapDay) return "1900-02-29";
  const int64_t day = counts_from_1904 ? kFirstDayOf1904 + serial
                                       : kLastDayOf1899 + serial - (serial > kFalseLeapDay ? 1 : 0);
  return day > kLastDayOf9999 ? std::nullopt : std::optional(FormatDate(day));
}

// The UTF-16 unit of the escape that `text` starts with.
std::optional<int32_t> EscapedUnit(std::string_view text) {
  if (text.size() < kEscapeSize || !text.starts_with("_x") || text[6] != '_') return std::nullopt;
  uint16_t unit = 0;
  const auto [end, error] = std::from_chars(&text[2], &text[6], unit, 16);
  return error == std::errc() && end == &text[6] ? std::optional<int32_t>(unit) : std::nullopt;
}

}  // namespace

std::optional<std::string> NumberText(std::string_view stored) {
  if (IsPlainInteger(stored)) return std::string(stored);
  return ParseStored(stored).transform([](double value) {
    return value == 0 ? "0" : WithoutExponent(fmt::format("{:.{}g}", value, kShownDigits));
  });
}

std::optional<std::string> MomentText(std::string_view stored, CellStyle style,
                                      bool counts_from_1904) {
  const std::optional<double> days = ParseStored(stored);
  if (!days || std::abs(*days) > 2 * kLastDayOf9999) return std::nullopt;
  const int64_t millis = std::llround(*days * kMillisPerDay);
  if (style.is_duration) return (millis < 0 ? "-" : "") + ClockText(std::abs(millis));
  if (millis < 0) return std::nullopt;
  const int64_t time = millis % kMillisPerDay;
  if (!style.has_date && millis == time) return ClockText(time);
  return DayText(millis / kMillisPerDay, counts_from_1904).transform([&](const std::string& day) {
    return style.has_time || time != 0 ? fmt::format("{}T{}", day, ClockText(time)) : day;
  });
}

std::string Unescaped(std::string text) {
  if (!text.contains("_x")) return text;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    std::optional<int32_t> point = EscapedUnit(rest);
    if (!point) {
      plain += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(kEscapeSize);
    const int32_t low = EscapedUnit(rest).value_or(0);
    if ((*point & 0xfc00) == 0xd800 && (low & 0xfc00) == 0xdc00) {
      point = 0x10000 + ((*point & 0x3ff) << 10) + (low & 0x3ff);
      rest.remove_prefix(kEscapeSize);
    }
    std::array<utf8proc_uint8_t, 4> bytes{};
    plain.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(*point, bytes.data()));
  }
  return plain;
}

}  // namespace lakepact::xlsx
