#include "support/base/time_zone.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

#include "support/base/calendar.h"

namespace lakepact {
namespace {

const std::chrono::time_zone& Named(const void* zone) {
  return *static_cast<const std::chrono::time_zone*>(zone);
}

// A moment with the same offset whose year <chrono> can name. The calendar repeats every 400 years.
std::chrono::seconds ToSeconds(int64_t micros) {
  constexpr int64_t kEra = 146'097 * kSecondsPerDay;
  constexpr int64_t kFar = 20 * kEra;
  const int64_t seconds = FloorDivide(micros, kMicrosPerSecond);
  return std::chrono::seconds(seconds > kFar ? kFar + seconds % kEra : std::max(seconds, -kFar));
}

}  // namespace

std::optional<TimeZone> TimeZone::Find(std::string_view name) {
  TimeZone zone;
  if (name.empty() || name == "Etc/UTC") return zone;
  std::string_view rest = name;
  if (const auto offset = TakeOffset(rest); offset && rest.empty()) {
    zone.offset_ = *offset * kMicrosPerSecond;
    return zone;
  }
  try {
    zone.named_ = std::chrono::locate_zone(name);
    return zone;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::optional<int64_t> TimeZone::ToInstant(int64_t wall_clock) const {
  if (named_ == nullptr) return wall_clock - offset_;
  const auto info = Named(named_).get_info(std::chrono::local_seconds(ToSeconds(wall_clock)));
  if (info.result == std::chrono::local_info::nonexistent) return std::nullopt;
  return wall_clock - info.first.offset.count() * kMicrosPerSecond;
}

int64_t TimeZone::ToWallClock(int64_t instant) const {
  if (named_ == nullptr) return instant + offset_;
  const auto info = Named(named_).get_info(std::chrono::sys_seconds(ToSeconds(instant)));
  return instant + info.offset.count() * kMicrosPerSecond;
}

}  // namespace lakepact
