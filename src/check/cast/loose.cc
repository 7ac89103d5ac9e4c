#include "check/cast/loose.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>

#include "support/base/calendar.h"
#include "support/base/prefix.h"
#include "support/base/text.h"

namespace lakepact::cast {
namespace {

constexpr std::string_view kDigits = "0123456789";

std::string_view TakeAll(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<std::string> ReadNumber(std::string_view text, std::string_view point) {
  static constexpr std::string_view kGroups[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
  const std::string_view first = TakeAll(text, kDigits);
  std::string plain(first);
  const auto* const group =
      std::ranges::find_if(kGroups, [&](std::string_view mark) { return text.starts_with(mark); });
  while (group != std::end(kGroups) && *group != point && TakePrefix(text, *group)) {
    const std::string_view digits = TakeAll(text, kDigits);
    if (digits.size() != 3 || first.empty() || first.size() > 3 || first.starts_with('0')) {
      return std::nullopt;
    }
    plain += digits;
  }
  if (TakePrefix(text, point)) {
    const std::string_view fraction = TakeAll(text, kDigits);
    if (fraction.empty()) return std::nullopt;
    plain.append(".").append(fraction);
  }
  const bool has_exponent = (text.starts_with('e') || text.starts_with('E')) &&
                            ParseInt64(text.substr(text.substr(1).starts_with('+') ? 2 : 1));
  if (plain.empty() || (!text.empty() && !has_exponent)) return std::nullopt;
  return plain.append(text);
}

// A number, or a month's English name.
struct Part {
  int value = 0;
  /// None for a name.
  size_t digits = 0;
};

std::optional<Part> TakePart(std::string_view& text) {
  static constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                                 "may",       "june",     "july",     "august",
                                                 "september", "october",  "november", "december"};
  const size_t size = text.size();
  if (const auto number = TakeDigits(text, 1, 4)) return Part{*number, size - text.size()};
  const std::string_view word = TakeAll(text, "abcdefghijklmnopqrstuvwxyz");
  const auto* const month =
      std::ranges::find_if(kMonths, [&](std::string_view name) { return name.starts_with(word); });
  if (word.size() < 3 || month == std::end(kMonths)) return std::nullopt;
  return Part{static_cast<int>(month - kMonths) + 1, 0};
}

std::optional<int32_t> TakeDate(std::string_view& text, bool& order_matters) {
  if (text.find_first_not_of(kDigits) >= 8 && text.size() >= 8) {
    const int year = TakeDigits(text, 4, 4).value_or(0);
    const int month = TakeDigits(text, 2, 2).value_or(0);
    const int day = TakeDigits(text, 2, 2).value_or(0);
    return year >= 1900 && year < 2100 ? DayNumber(year, month, day) : std::nullopt;
  }
  std::array<Part, 3> parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0 && TakeAll(text, "/.-, ").empty()) return std::nullopt;
    const std::optional<Part> part = TakePart(text);
    if (!part) return std::nullopt;
    parts[i] = *part;
  }
  const auto [a, b, c] = parts;
  if (c.digits == 0 || b.digits > 2) return std::nullopt;
  if (a.digits == 4) return c.digits <= 2 ? DayNumber(a.value, b.value, c.value) : std::nullopt;
  const auto day_first = a.digits > 0 ? DayNumber(c.value, b.value, a.value) : std::nullopt;
  const auto month_first = b.digits > 0 ? DayNumber(c.value, a.value, b.value) : std::nullopt;
  order_matters = day_first || month_first;
  if (c.digits != 4 || (day_first && month_first && day_first != month_first)) return std::nullopt;
  return day_first ? day_first : month_first;
}

// In ISO 8601, from lower case.
std::optional<std::string> ReadTime(std::string_view text) {
  const std::optional<int> hour = TakeDigits(text, 1, 2);
  if (!hour || !text.starts_with(':')) return std::nullopt;
  const std::string_view rest = TakeAll(text, "0123456789:.,");
  while (TakePrefix(text, " ") || TakePrefix(text, "\u202f")) {
  }
  const bool pm = TakePrefix(text, "pm");
  const bool of_twelve = pm || TakePrefix(text, "am");
  if (of_twelve && (*hour < 1 || *hour > 12)) return std::nullopt;
  return fmt::format("{:02}{}{}", of_twelve ? *hour % 12 + (pm ? 12 : 0) : *hour, rest,
                     AsciiUpper(Trim(text)));
}

}  // namespace

NumberReadings ReadLooseNumber(std::string_view text) {
  text = Trim(text);
  const bool negative = TakePrefix(text, "-") || TakePrefix(text, "\u2212");
  if (!negative) TakePrefix(text, "+");
  const auto read = [&](std::string_view point) {
    std::optional<std::string> plain = ReadNumber(text, point);
    if (plain && negative) plain->insert(0, "-");
    return plain;
  };
  return {.with_point = read("."), .with_comma = read(",")};
}

DateReading ReadLooseDate(std::string_view text) {
  const std::string lower = AsciiLower(Trim(text));
  DateReading reading{.iso = ReadTime(lower)};
  if (reading.iso) return reading;
  std::string_view rest = lower;
  const std::optional<int32_t> day = TakeDate(rest, reading.order_matters);
  if (!day) return reading;
  if (rest.empty()) {
    reading.iso = FormatDate(*day);
  } else if (const auto time = TakeAll(rest, " ,t").empty() ? std::nullopt : ReadTime(rest)) {
    reading.iso = FormatDate(*day) + "T" + *time;
  }
  return reading;
}

}  // namespace lakepact::cast
