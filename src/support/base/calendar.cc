#include "support/base/calendar.h"

#include <fmt/format.h>
#include <chrono>

#include "support/base/prefix.h"

namespace lakepact {
namespace {

bool StartsWithDigit(std::string_view text) {
  return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

std::optional<int32_t> TakeDate(std::string_view& text) {
  const auto year = TakeDigits(text, 4, 4);
  if (!year || !TakePrefix(text, '-')) return std::nullopt;
  const auto month = TakeDigits(text, 1, 2);
  if (!month || !TakePrefix(text, '-')) return std::nullopt;
  const auto day = TakeDigits(text, 1, 2);
  return day ? DayNumber(*year, *month, *day) : std::nullopt;
}

std::optional<int64_t> TakeTime(std::string_view& text) {
  const auto hour = TakeDigits(text, 1, 2);
  if (!hour || !TakePrefix(text, ':')) return std::nullopt;
  const auto minute = TakeDigits(text, 2, 2);
  if (!minute) return std::nullopt;
  if (!TakePrefix(text, ':')) return TimeOfDay(*hour, *minute, 0, 0);
  const auto second = TakeDigits(text, 2, 2);
  if (!second) return std::nullopt;
  if (!TakePrefix(text, '.') && !TakePrefix(text, ','))
    return TimeOfDay(*hour, *minute, *second, 0);
  const auto micros = TakeFraction(text);
  return micros ? TimeOfDay(*hour, *minute, *second, *micros) : std::nullopt;
}

}  // namespace

std::optional<int32_t> DayNumber(int year, int month, int day) {
  if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count();
}

std::optional<int64_t> TimeOfDay(int hour, int minute, int second, int64_t micros) {
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + micros;
}

std::optional<int> TakeDigits(std::string_view& text, int fewest, int most) {
  int value = 0;
  int count = 0;
  for (; count < most && StartsWithDigit(text); ++count, text.remove_prefix(1)) {
    value = value * 10 + (text.front() - '0');
  }
  return count >= fewest ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> TakeFraction(std::string_view& text) {
  if (!StartsWithDigit(text)) return std::nullopt;
  int64_t micros = 0;
  for (int64_t unit = kMicrosPerSecond / 10; StartsWithDigit(text); unit /= 10) {
    if (unit == 0 && text.front() != '0') return std::nullopt;
    micros += unit * (text.front() - '0');
    text.remove_prefix(1);
  }
  return micros;
}

std::optional<int32_t> TakeOffset(std::string_view& text) {
  if (TakePrefix(text, 'Z') || TakePrefix(text, 'z')) return 0;
  const bool named = text.starts_with("UTC") || text.starts_with("GMT");
  if (named) text.remove_prefix(3);
  const bool west = TakePrefix(text, '-');
  if (!west && !TakePrefix(text, '+')) return named ? std::optional(0) : std::nullopt;
  const auto hours = TakeDigits(text, 2, 2);
  const auto minutes = TakePrefix(text, ':') || StartsWithDigit(text) ? TakeDigits(text, 2, 2) : 0;
  if (!hours || !minutes || *hours > 18 || *minutes > 59) return std::nullopt;
  return (west ? -60 : 60) * (*hours * 60 + *minutes);
}

// Flattened, since it may run for every date of a text file.
[[gnu::flatten]] std::optional<DateTime> ParseIsoDateTime(std::string_view text) {
  DateTime result;
  if (text.size() > 4 && text[4] == '-') {
    result.day = TakeDate(text);
    if (!result.day) return std::nullopt;
    if (text.empty()) return result;
    if (!TakePrefix(text, 'T') && !TakePrefix(text, ' ') && !TakePrefix(text, 't'))
      return std::nullopt;
  }
  result.time = TakeTime(text);
  if (!result.time) return std::nullopt;
  if (text.empty()) return result;
  TakePrefix(text, ' ');
  result.offset = TakeOffset(text);
  return result.offset && text.empty() ? std::optional(result) : std::nullopt;
}

[[gnu::flatten]] int64_t ParseUsualClock(std::string_view text) {
  constexpr size_t kDateSize = 10;
  constexpr size_t kSecondsSize = 19;
  constexpr size_t kMicrosSize = 26;
  bool ok = true;
  const auto digits = [&](size_t begin, size_t end) {
    int value = 0;
    for (size_t i = begin; i < end; ++i) {
      const int digit = text[i] - '0';
      ok &= static_cast<unsigned>(digit) <= 9;
      value = value * 10 + digit;
    }
    return value;
  };
  if (text.size() < kDateSize || text[4] != '-' || text[7] != '-') return kUnusualClock;
  const std::optional<int32_t> day = DayNumber(digits(0, 4), digits(5, 7), digits(8, 10));
  if (!ok || !day) return kUnusualClock;
  if (text.size() == kDateSize) return *day * kMicrosPerDay;

  if (text.size() < kSecondsSize || text.size() > kMicrosSize ||
      (text[kDateSize] != ' ' && text[kDateSize] != 'T') || text[13] != ':' || text[16] != ':') {
    return kUnusualClock;
  }
  int64_t micros = 0;
  if (text.size() > kSecondsSize) {
    ok = text[kSecondsSize] == '.' && text.size() > kSecondsSize + 1;
    micros = digits(kSecondsSize + 1, text.size());
    for (size_t size = text.size(); size < kMicrosSize; ++size) micros *= 10;
  }
  const auto time = TimeOfDay(digits(11, 13), digits(14, 16), digits(17, 19), micros);
  return ok && time ? *day * kMicrosPerDay + *time : kUnusualClock;
}

CivilDate ToCivilDate(int64_t day) {
  // The calendar repeats every 400 years, which brings any day into <chrono>'s range of years.
  constexpr int64_t kDaysPerEra = 146'097;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(FloorModulo(day, kDaysPerEra)))};
  return {.year = static_cast<int>(date.year()) + 400 * FloorDivide(day, kDaysPerEra),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day()))};
}

std::string FormatDate(int64_t day) {
  const CivilDate date = ToCivilDate(day);
  return fmt::format("{:0{}}-{:02}-{:02}", date.year, date.year < 0 ? 5 : 4, date.month, date.day);
}

std::string FormatTime(int64_t ticks, int64_t ticks_per_second) {
  const int64_t seconds = ticks / ticks_per_second;
  const int64_t nanos = ticks % ticks_per_second * (1'000'000'000 / ticks_per_second);
  std::string text =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (nanos % 1000 != 0) return text + fmt::format(".{:09}", nanos);
  return nanos == 0 ? text : text + fmt::format(".{:06}", nanos / 1000);
}

std::string FormatTimestamp(int64_t ticks, int64_t ticks_per_second) {
  const int64_t ticks_per_day = ticks_per_second * kSecondsPerDay;
  return FormatDate(FloorDivide(ticks, ticks_per_day)) + 'T' +
         FormatTime(FloorModulo(ticks, ticks_per_day), ticks_per_second);
}

}  // namespace lakepact
