#pragma once

// The options by which a table expires its own history. Java Paimon reads `snapshot.time-retained`
// in the same sense, so its commits keep as much. Its `snapshot.num-retained.max` knows no grace
// period, so the count has a name of our own.

#include <cstdint>
#include <string_view>

#include "schemas/paimon/options.h"

namespace lakepact::paimon {

/// A table from before this option existed lacks it, and expires nothing by itself.
inline constexpr const char* kUpkeepOption = "lakepact.upkeep.enabled";

/// These throw Error with kInvalidArgument for a bad value.
bool ExpiresItself(const Options& options);

struct UpkeepSettings {
  explicit UpkeepSettings(const Options& options);

  /// Both times count from when a snapshot ceased to be the newest. The grace period overrules the
  /// age and the counts.
  int64_t age_millis;
  int64_t grace_millis;
  int64_t min_count;
  int64_t max_count;
  /// Of one expiry.
  int64_t limit;
  /// How old a file that no snapshot names must be to go.
  int64_t leftover_millis;
};

/// Adds the defaults of a new table, unless `options` switch the upkeep off.
void AddUpkeepDefaults(Options& options);

/// Whether `ExpiresItself` or `UpkeepSettings` reads this option.
bool IsUpkeepOption(std::string_view key);

}  // namespace lakepact::paimon
