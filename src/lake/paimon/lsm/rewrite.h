#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/lsm/bucket.h"

namespace lakepact::lsm {

/// Files of one bucket that are to become one run.
struct Rewrite {
  Entries inputs;
  int level = 0;
  /// No older run remains, so the new one needs no retractions. See kept_deletes.h.
  bool drop_retractions = false;
  /// If set, gives the rows to write of each merged batch of a key table.
  std::function<std::shared_ptr<arrow::RecordBatch>(std::shared_ptr<arrow::RecordBatch>)> keep;
};

/// Merges a key table's files, or joins an append table's in their order. The new files have the
/// schema of `data`, are durable on return and belong to the caller; a throw leaves none.
std::vector<paimon::ManifestEntry> RewriteFiles(const paimon::DataFiles& data,
                                                const Rewrite& rewrite, int64_t memory_limit);

/// Removes files that no snapshot names, as far as it can.
void RemoveFiles(const paimon::DataFiles& data, std::span<const paimon::ManifestEntry> files);

}  // namespace lakepact::lsm
