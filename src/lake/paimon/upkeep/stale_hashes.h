#pragma once

// A dynamic bucket's index keeps a key's hash after the key's last row has left the bucket, and a
// short key can be worked out from its hash.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "lake/paimon/data/data_files.h"
#include "lake/paimon/index.h"
#include "lake/paimon/table/delete_rows.h"
#include "lake/paimon/upkeep/new_files.h"
#include "lake/paimon/upkeep/references.h"

namespace lakepact::upkeep {

/// Writes a copy of a hash index file without the hashes for which `is_gone` holds. Nullopt if no
/// hash is left.
std::optional<paimon::IndexEntry> WithoutHashes(const paimon::Store& store,
                                                const paimon::IndexEntry& index,
                                                const std::function<bool(int32_t)>& is_gone,
                                                NewFiles& files);

/// Finds such hashes where they may be those of the selected rows' keys.
class StaleHashes {
 public:
  explicit StaleHashes(paimon::DataFiles data) : data_(std::move(data)) {}

  /// Watches the keys of the selected rows. If one of the `tested` columns is of the key, it
  /// also watches every key that has no row left to test. `snapshots` come oldest first.
  void Search(const std::vector<table::RowsInFile>& selected, std::span<const int> tested,
              std::span<const Root> snapshots, std::span<const Root> tags);

  /// Whether the snapshot's index has a watched hash in a bucket that has no key with it.
  bool In(const paimon::Snapshot& snapshot);

  /// Whether an index file that no snapshot names has a watched hash.
  bool InStrayFile(const std::string& path) const;

  /// The snapshot's index without those hashes.
  std::vector<paimon::IndexEntry> CleanIndex(const paimon::Snapshot& snapshot, NewFiles& files);

  /// Commits that for the newest snapshot, if it has any.
  bool CleanNewest();

 private:
  using Hashes = std::unordered_set<int32_t>;

  void WatchKeysOf(const std::vector<table::RowsInFile>& selected);
  void WatchKeysWithoutRows(const paimon::Snapshot& snapshot);
  Hashes WatchedAmong(std::span<const int32_t> hashes) const;
  const Hashes& WatchedIn(const paimon::IndexEntry& file);
  const Hashes& WatchedIn(const paimon::ManifestEntry& file);
  /// By the name of the index file.
  std::map<std::string, Hashes> Find(const paimon::Snapshot& snapshot);

  paimon::DataFiles data_;
  Hashes watched_;
  /// The watched hashes of data files and index files, by their names.
  std::map<std::string, Hashes> in_files_;
};

}  // namespace lakepact::upkeep
