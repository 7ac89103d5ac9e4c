#include "lake/paimon/upkeep_options.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <limits>

#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::paimon {
namespace {

constexpr const char* kHistoryAgeKey = "snapshot.time-retained";
constexpr const char* kHistoryCountKey = "lakepact.upkeep.max-snapshots";
constexpr const char* kGraceKey = "lakepact.upkeep.grace-period";
constexpr const char* kLeftoverKey = "lakepact.upkeep.leftover-age";
constexpr const char* kJavaMinKey = "snapshot.num-retained.min";
constexpr const char* kJavaMaxKey = "snapshot.num-retained.max";
constexpr const char* kJavaLimitKey = "snapshot.expire.limit";

constexpr int64_t kHourMillis = 3'600'000;
constexpr int kAnyCount = std::numeric_limits<int>::max();

// Paimon takes a bare number for milliseconds, so "30" would expire a month of history at once.
int64_t RetentionOption(const Options& options, const char* key, int64_t fallback) {
  const int64_t millis = DurationOption(options, key, fallback);
  const auto text = FindOption(options, key);
  if (millis > 0 && text && ParseInt64(*text) && ExpiresItself(options)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the table option {} is \"{}\", which has no unit", key, *text),
                fmt::format("give one, as in \"{0} d\" or \"{0} ms\"", *text));
  }
  return millis;
}

}  // namespace

bool ExpiresItself(const Options& options) { return BoolOption(options, kUpkeepOption, false); }

UpkeepSettings::UpkeepSettings(const Options& options)
    : age_millis(RetentionOption(options, kHistoryAgeKey, kHourMillis * 24 * 7)),
      grace_millis(RetentionOption(options, kGraceKey, kHourMillis)),
      min_count(IntOption(options, kJavaMinKey, 1, 1)),
      max_count(std::min(IntOption(options, kHistoryCountKey, 1000, 1),
                         IntOption(options, kJavaMaxKey, kAnyCount, 1))),
      limit(IntOption(options, kJavaLimitKey, kAnyCount, 1)),
      leftover_millis(RetentionOption(options, kLeftoverKey, kHourMillis * 24)) {}

void AddUpkeepDefaults(Options& options) {
  options.try_emplace(kUpkeepOption, "true");
  if (!ExpiresItself(options)) return;
  options.insert({{kHistoryAgeKey, "7 d"}, {kHistoryCountKey, "1000"}, {kGraceKey, "1 h"}});
  const UpkeepSettings checked(options);
}

bool IsUpkeepOption(std::string_view key) {
  return std::ranges::contains(
      std::to_array<std::string_view>({kUpkeepOption, kHistoryAgeKey, kHistoryCountKey, kGraceKey,
                                       kLeftoverKey, kJavaMinKey, kJavaMaxKey, kJavaLimitKey}),
      key);
}

}  // namespace lakepact::paimon
