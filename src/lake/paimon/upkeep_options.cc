#include "lake/paimon/upkeep_options.h"

#include <algorithm>
#include <array>
#include <limits>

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

}  // namespace

bool ExpiresItself(const Options& options) { return BoolOption(options, kUpkeepOption, false); }

UpkeepSettings::UpkeepSettings(const Options& options)
    : age_millis(DurationOption(options, kHistoryAgeKey, kHourMillis * 24 * 7)),
      grace_millis(DurationOption(options, kGraceKey, kHourMillis)),
      min_count(IntOption(options, kJavaMinKey, 1, 1)),
      max_count(std::min(IntOption(options, kHistoryCountKey, 1000, 1),
                         IntOption(options, kJavaMaxKey, kAnyCount, 1))),
      limit(IntOption(options, kJavaLimitKey, kAnyCount, 1)),
      leftover_millis(DurationOption(options, kLeftoverKey, kHourMillis * 24)) {}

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
