#include "contract/epoch.h"

#include <algorithm>
#include <string>

#include "support/base/prefix.h"
#include "support/base/text.h"

namespace lakepact::contract {

std::optional<Epoch> EpochNamed(std::string_view format) {
  // In the order of Epoch::Unit.
  static constexpr std::string_view kUnits[] = {"day days", "s second seconds",
                                                "ms millis milliseconds", "us micros microseconds",
                                                "ns nanos nanoseconds"};
  if (format == "%s") return Epoch{};
  std::string name = AsciiLower(format);
  std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
  std::string_view unit = name;
  const bool is_unix = TakePrefix(unit, "unix");
  const bool is_epoch = TakePrefix(unit, "epoch");
  const bool is_timestamp = TakePrefix(unit, "timestamp") || TakePrefix(unit, "time");
  if (unit.empty()) return is_unix || is_epoch ? std::optional(Epoch{}) : std::nullopt;
  const auto* const found =
      std::ranges::find_if(kUnits, [unit](std::string_view words) { return IsAmong(unit, words); });
  if (found == std::end(kUnits) || (!is_unix && !is_epoch && !is_timestamp)) return std::nullopt;
  return Epoch{.unit = static_cast<Epoch::Unit>(found - kUnits)};
}

std::optional<Epoch> EpochOf(const Field& field) {
  const std::string& strptime = field.spelling.strptime;
  if (!strptime.empty() && strptime != "any") return EpochNamed(strptime);
  const std::optional<Literal>& format = field.constraints.format;
  return format ? EpochNamed(format->text) : field.type.epoch;
}

}  // namespace lakepact::contract
