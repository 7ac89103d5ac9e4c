#include "contract/service_levels.h"

#include <algorithm>
#include <cmath>

#include "support/base/number.h"
#include "support/base/text.h"

namespace lakepact::contract {
namespace {

using enum ServiceLevel::Kind;

constexpr double kSecond = 1000;
constexpr double kMinute = 60 * kSecond;
constexpr double kHour = 60 * kMinute;
constexpr double kDay = 24 * kHour;
constexpr double kMonth = 30 * kDay;

// `m` is the one unit with two readings, so the caller gives its length.
std::optional<double> UnitLength(std::string_view unit, double m) {
  static constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ms millisecond milliseconds", 1},
      {"s sec secs second seconds", kSecond},
      {"min mins minute minutes", kMinute},
      {"h hr hrs hour hours", kHour},
      {"d day days", kDay},
      {"w wk week weeks", 7 * kDay},
      {"mo month months", kMonth},
      {"y yr yrs year years", 365 * kDay}};
  if (unit == "m") return m;
  for (const auto& [names, length] : kUnits) {
    if (IsAmong(unit, names)) return length;
  }
  return std::nullopt;
}

// The sum of amounts that each have a unit, as in `1d 12h`.
std::optional<double> Sum(std::string_view text, double m) {
  constexpr std::string_view kDigits = "0123456789.";
  double total = 0;
  while (!text.empty()) {
    const size_t unit = std::min(text.find_first_not_of(kDigits), text.size());
    const size_t end = std::min(text.find_first_of(kDigits, unit), text.size());
    const std::optional<Number> amount = Number::Parse(text.substr(0, unit));
    const std::optional<double> length = UnitLength(Trim(text.substr(unit, end - unit)), m);
    if (!amount || !length) return std::nullopt;
    total += amount->ToDouble() * *length;
    text.remove_prefix(end);
  }
  return total;
}

// After the `P` of ISO 8601.
std::optional<double> IsoDuration(std::string_view text) {
  const size_t time = std::min(text.find('t'), text.size());
  const auto days = Sum(text.substr(0, time), kMonth);
  const auto clock = Sum(text.substr(std::min(time + 1, text.size())), kMinute);
  return days && clock ? std::optional(*days + *clock) : std::nullopt;
}

std::optional<int64_t> Milliseconds(const ServiceLevel& level) {
  const std::string value = AsciiLower(Trim(level.value.text()));
  if (std::ranges::none_of(value, [](char c) { return c >= '0' && c <= '9'; })) return std::nullopt;
  const std::optional<double> length =
      value.starts_with('p')
          ? IsoDuration(std::string_view(value).substr(1))
          : Sum(value + AsciiLower(level.unit), level.kind == kRetention ? kMonth : kMinute);
  if (!length || *length >= 0x1p63) return std::nullopt;
  return std::llround(*length);
}

ServiceLevel::Kind KindOf(std::string_view property) {
  if (IsAmong(property, "latency ly freshness")) return kLatency;
  if (IsAmong(property, "frequency fy")) return kFrequency;
  return IsAmong(property, "retention re") ? kRetention : kOther;
}

}  // namespace

void Interpret(ServiceLevel& level) {
  level.kind = KindOf(AsciiLower(level.property));
  level.milliseconds = Milliseconds(level);
}

const ServiceLevel* Freshness(const Contract& contract) {
  const auto found = std::ranges::find_if(contract.service_levels, [](const ServiceLevel& level) {
    return (level.kind == kLatency || level.kind == kFrequency) && level.milliseconds;
  });
  return found == contract.service_levels.end() ? nullptr : &*found;
}

}  // namespace lakepact::contract
