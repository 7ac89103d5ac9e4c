#pragma once

#include <span>
#include <vector>

#include "lake/paimon/lsm/policy.h"
#include "lake/paimon/lsm/rewrite.h"

namespace lakepact::lsm {

/// What one compaction does, over any number of buckets.
struct Plan {
  struct Move {
    const paimon::ManifestEntry* file = nullptr;
    int level = 0;
  };

  bool empty() const { return rewrites.empty() && moves.empty(); }

  std::vector<Rewrite> rewrites;
  std::vector<Move> moves;
};

/// How much a bucket is to be looked at.
enum class Effort {
  /// It is compacted only once `compaction.optimization-interval` is over.
  kInterval,
  /// By all of the rules.
  kDue,
  kFull,
};

struct BucketToPlan {
  /// All of its live files.
  Entries files;
  Effort effort = Effort::kDue;
};

/// May read the buckets' keys.
Plan PlanBuckets(const paimon::DataFiles& data, const Policy& policy,
                 std::span<const BucketToPlan> buckets);

}  // namespace lakepact::lsm
