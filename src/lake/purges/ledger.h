#pragma once

// What a table remembers of its purges, in `lakepact/purges`, so that a run which reads a source
// again does not bring the rows back. It holds no value: only fingerprints of the columns that
// tell the rows apart, where those can be taken safely.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lakepact/file_system.h"
#include "support/columnar/arrays.h"
#include "support/secrets/secrets.h"

namespace lakepact::table {

struct PurgeEntry {
  struct Column {
    int id = 0;
    /// The strategy that it had, or empty.
    std::string mask;
    auto operator<=>(const Column&) const = default;
  };

  /// The table's newest when the purge began.
  int64_t snapshot_id = 0;
  /// Empty if the rows cannot be recognised.
  std::vector<Column> columns;
  /// The secret that the fingerprints were taken under, and its check value.
  std::optional<Secret> secret;
  std::string check;
  std::vector<uint64_t> fingerprints;
  /// Quarantined rows went that could not be tested.
  bool erased_untested = false;
  /// The folders of the tables that the same command purged.
  std::vector<std::string> purged_with;
};

/// For the table whose folder is `root`. Durable on return.
void AddPurgeEntry(FileSystem& fs, const std::string& root, const PurgeEntry& entry);

/// Throws Error with kCorrupt or kUnsupported.
std::vector<PurgeEntry> ReadPurgeEntries(FileSystem& fs, const std::string& root);

/// A keyed digest of each row of `columns`, which does not depend on the width of their types.
std::vector<uint64_t> Fingerprints(const std::vector<columnar::ArrayPtr>& columns,
                                   const std::string& secret);

}  // namespace lakepact::table
