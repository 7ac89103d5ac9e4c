#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"

namespace lakepact::upkeep {

/// Compares the hash index of the newest snapshot with the keys of every bucket, and says what is
/// wrong with each file. A bucket whose data cannot be read is passed over.
std::vector<Diagnostic> FindHashIndexFaults(const paimon::Store& store);

struct RebuiltIndex {
  /// Nullopt if nothing was wrong.
  std::optional<int64_t> snapshot_id;
  /// One for each file that was replaced.
  std::vector<Diagnostic> faults;
};

/// Commits a new index file for each such fault, and changes no row. Throws as `paimon::Commit`
/// does.
RebuiltIndex RebuildHashIndex(const paimon::Store& store);

}  // namespace lakepact::upkeep
