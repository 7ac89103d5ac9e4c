#include "schemas/iceberg/temporal_text.h"

#include <limits>

#include "support/base/calendar.h"
#include "support/base/prefix.h"

namespace lakepact::iceberg {
namespace {

using enum TypeId;

constexpr int64_t kNanosPerSecond = 1'000'000'000;

bool HasZone(TypeId type) { return type == kTimestampTz || type == kTimestampTzNs; }
bool HasNanos(TypeId type) { return type == kTimestampNs || type == kTimestampTzNs; }

std::optional<int> TakePart(std::string_view& text, char separator) {
  return TakePrefix(text, separator) ? TakeDigits(text, 2, 2) : std::nullopt;
}

std::optional<int64_t> TakeDays(std::string_view& text) {
  const bool negative = TakePrefix(text, '-');
  const bool is_signed = negative || TakePrefix(text, '+');
  const auto digits = TakeDigits(text, 4, is_signed ? 9 : 4);
  const auto month = TakePart(text, '-');
  const auto day = TakePart(text, '-');
  if (!digits || !month || !day) return std::nullopt;
  // The calendar repeats every 400 years.
  constexpr int64_t kDaysPerEra = 146'097;
  const int years = (negative ? -*digits : *digits) - 2000;
  const auto days = DayNumber(2000 + static_cast<int>(FloorModulo(years, 400)), *month, *day);
  if (!days) return std::nullopt;
  return *days + FloorDivide(years, 400) * kDaysPerEra;
}

std::optional<int64_t> TakeNanosOfDay(std::string_view& text) {
  const auto hour = TakeDigits(text, 2, 2);
  const auto minute = TakePart(text, ':');
  const bool has_seconds = text.starts_with(':');
  const auto second = has_seconds ? TakePart(text, ':') : 0;
  if (!hour || !minute || !second) return std::nullopt;
  int64_t nanos = 0;
  if (has_seconds && TakePrefix(text, '.')) {
    const size_t before = text.size();
    nanos = TakeDigits(text, 1, 9).value_or(0);
    for (size_t digits = before - text.size(); digits < 9; ++digits) nanos *= 10;
  }
  const auto micros = TimeOfDay(*hour, *minute, *second, 0);
  if (!micros) return std::nullopt;
  return *micros * 1000 + nanos;
}

std::optional<int64_t> TakeTimestamp(TypeId type, std::string_view& text) {
  const auto days = TakeDays(text);
  if (!days || !(TakePrefix(text, 'T') || TakePrefix(text, 't'))) return std::nullopt;
  const auto nanos = TakeNanosOfDay(text);
  if (!nanos || (HasZone(type) && TakeOffset(text) != 0)) return std::nullopt;
  Int128 ticks = Int128{*days} * kSecondsPerDay * kNanosPerSecond + *nanos;
  if (!HasNanos(type)) ticks /= 1000;
  using Limits = std::numeric_limits<int64_t>;
  if (ticks < Limits::min() || ticks > Limits::max()) return std::nullopt;
  return static_cast<int64_t>(ticks);
}

std::string WithoutTrailingZeros(std::string text) {
  if (text.contains('.')) text.erase(text.find_last_not_of('0') + 1);
  return text;
}

std::string WithSignedYear(const std::string& text) {
  return text.front() != '-' && text.find('-') > 4 ? '+' + text : text;
}

}  // namespace

std::optional<int64_t> TemporalFromText(TypeId type, std::string_view text) {
  std::optional<int64_t> value;
  if (type == kDate) {
    value = TakeDays(text);
  } else if (type == kTime) {
    value = TakeNanosOfDay(text).transform([](int64_t nanos) { return nanos / 1000; });
  } else {
    value = TakeTimestamp(type, text);
  }
  return text.empty() ? value : std::nullopt;
}

std::string TemporalToText(TypeId type, int64_t value) {
  if (type == kDate) return WithSignedYear(FormatDate(value));
  if (type == kTime) return WithoutTrailingZeros(FormatTime(value));
  const std::string text =
      FormatTimestamp(value, HasNanos(type) ? kNanosPerSecond : kMicrosPerSecond);
  return WithSignedYear(WithoutTrailingZeros(text)) + (HasZone(type) ? "+00:00" : "");
}

}  // namespace lakepact::iceberg
