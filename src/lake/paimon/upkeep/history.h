#pragma once

// Naming points in a table's history, and going back to them.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/tags.h"
#include "lake/paimon/version.h"

namespace lakepact::upkeep {

/// Without the tag that the Iceberg view keeps for itself.
std::vector<paimon::Tag> ListUserTags(const paimon::Store& store);

struct TagChange {
  int64_t snapshot_id = 0;
  /// False if the tag was on that snapshot already.
  bool changed = true;
};

/// Throws Error with kAlreadyExists if the name is on another snapshot, or with kNotFound.
TagChange AddTag(const paimon::Store& store, const std::string& name,
                 const paimon::Version& version);

/// The next expiry deletes the files that only this tag kept. Throws Error with kNotFound.
TagChange RemoveTag(const paimon::Store& store, const std::string& name);

struct RollbackResult {
  int64_t restored_snapshot_id = 0;
  /// Nullopt if the table had those very files.
  std::optional<int64_t> snapshot_id;
  int64_t files_removed = 0;
  int64_t files_restored = 0;
};

/// Commits the files and index entries of `version` as the newest snapshot. The schema stays.
/// A file that has left the table comes back as a copy: Paimon's readers would cancel its old name
/// against the deletion, and Java's expiry would remove it together with that commit.
RollbackResult Rollback(const paimon::Store& store, const paimon::Version& version);

}  // namespace lakepact::upkeep
