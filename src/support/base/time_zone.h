#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lakepact {

/// Converts between instants and a zone's wall clock, both in microseconds. UTC by default.
class TimeZone {
 public:
  /// Takes a tz database name such as `Europe/Berlin`, or an offset such as `+02:00`.
  static std::optional<TimeZone> Find(std::string_view name);

  /// Nullopt for a time that a clock change skipped. A repeated time means its first occurrence.
  std::optional<int64_t> ToInstant(int64_t wall_clock) const;
  int64_t ToWallClock(int64_t instant) const;

  bool is_utc() const { return named_ == nullptr && offset_ == 0; }

 private:
  const void* named_ = nullptr;  // A std::chrono::time_zone, whose header is costly.
  int64_t offset_ = 0;
};

}  // namespace lakepact
