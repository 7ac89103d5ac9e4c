#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"

namespace lakepact::upkeep {

/// The table's `snapshot.*` options.
struct Retention {
  /// Throws Error with kInvalidArgument.
  explicit Retention(const paimon::Options& options);

  int64_t min_count;
  int64_t max_count;
  int64_t age_millis;
  /// Of one expiry.
  int64_t limit;
};

struct ExpireOptions {
  /// Keeps this many snapshots, and no more unless `older_than_millis` is set.
  std::optional<int64_t> keep;
  /// For snapshots and orphans.
  std::optional<int64_t> older_than_millis;
  bool orphans = false;
};

struct ExpireResult {
  std::vector<int64_t> snapshots;
  int64_t orphans = 0;
};

/// Removes old snapshots from both formats, and the files that only they needed, except for what
/// readers hold. Publish first.
/// Safe to interrupt, to repeat and to race. `store` has an absolute root.
ExpireResult Expire(const paimon::Store& store, const ExpireOptions& options,
                    Diagnostics& findings);

}  // namespace lakepact::upkeep
