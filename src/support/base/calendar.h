#pragma once

// Dates and times in the proleptic Gregorian calendar, and their ISO 8601 spellings.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace lakepact {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;

/// What a text says about a moment. Each part may be missing.
struct DateTime {
  /// Days since 1970.
  std::optional<int32_t> day;
  /// Microseconds since midnight.
  std::optional<int64_t> time;
  /// Seconds east of UTC.
  std::optional<int32_t> offset;
};

/// Days since 1970, or nullopt if there is no such date.
std::optional<int32_t> DayNumber(int year, int month, int day);

struct CivilDate {
  int64_t year = 0;
  /// Both count from 1.
  int month = 0;
  int day = 0;
};

/// The reverse of `DayNumber`.
CivilDate ToCivilDate(int64_t day);

/// Microseconds since midnight, or nullopt if there is no such time.
std::optional<int64_t> TimeOfDay(int hour, int minute, int second, int64_t micros);

/// A date, a time, or both joined by `T` or a space; a time may carry an offset.
/// A fraction finer than a microsecond is refused rather than rounded.
std::optional<DateTime> ParseIsoDateTime(std::string_view text);

inline constexpr int64_t kUnusualClock = std::numeric_limits<int64_t>::min();

/// A faster way to read `2024-01-31` and `2024-01-31 08:00:00.123456`, as microseconds since 1970.
/// Gives `kUnusualClock` for whatever only `ParseIsoDateTime` can judge.
int64_t ParseUsualClock(std::string_view text);

/// Each takes its part from the front of `text`, or returns nullopt.
std::optional<int> TakeDigits(std::string_view& text, int fewest, int most);
/// The digits after a second's point, as microseconds.
std::optional<int64_t> TakeFraction(std::string_view& text);
/// `Z`, `UTC`, `GMT`, `+02`, `+0200` or `+02:00`, as seconds.
std::optional<int32_t> TakeOffset(std::string_view& text);

/// `2024-01-31`.
std::string FormatDate(int64_t day);

/// `08:00:00`, with six or nine more digits where there is a fraction.
std::string FormatTime(int64_t ticks, int64_t ticks_per_second = kMicrosPerSecond);

/// `2024-01-31T08:00:00`, with a fraction as in `FormatTime`.
std::string FormatTimestamp(int64_t ticks, int64_t ticks_per_second = kMicrosPerSecond);

/// The quotient rounded towards minus infinity, for a positive divisor.
constexpr int64_t FloorDivide(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// The remainder that goes with `FloorDivide`.
constexpr int64_t FloorModulo(int64_t value, int64_t divisor) {
  return value % divisor + (value % divisor < 0 ? divisor : 0);
}

}  // namespace lakepact
