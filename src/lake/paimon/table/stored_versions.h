#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lake/paimon/table/key_plan.h"

namespace lakepact::table {

/// What a key table holds for some keys, over all its partitions.
struct StoredVersions {
  static constexpr int32_t kNone = -1;

  /// Versioned rows, tombstones too; null if there are none. Only the key, the partition, the
  /// ordering columns and those asked for have values.
  BatchPtr rows;
  /// The bucket of each.
  std::vector<int> buckets;
  /// For each sought row that is the first of its key: the key's live row, or else its newest
  /// tombstone.
  std::vector<int32_t> current;
  /// The same for the highest sequence number of any version, or -1.
  std::vector<int64_t> highest_number;
};

/// `sought` has versioned rows whose whole primary keys ascend. It reads only those of the `files`,
/// which are all that a snapshot has, whose bounds allow one of the keys.
StoredVersions FindStoredVersions(const KeyPlan& plan, std::span<const paimon::ManifestEntry> files,
                                  const arrow::RecordBatch& sought, std::vector<int> columns);

}  // namespace lakepact::table
