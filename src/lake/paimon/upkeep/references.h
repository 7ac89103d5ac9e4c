#pragma once

// Which files a table's snapshots, tags and branches refer to. All of this throws Error with
// kNotFound if a racing expiry removes what it reads.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/paimon/paths.h"
#include "lake/paimon/store.h"

namespace lakepact::upkeep {

/// A file that keeps others from being deleted.
struct Root {
  std::string path;
  paimon::Snapshot snapshot;
  std::optional<std::string> changelog_list;
};

/// Oldest first.
std::vector<Root> SnapshotRoots(const paimon::Store& store);
std::vector<Root> TagRoots(const paimon::Store& store);
/// The tags that stand for snapshots: see `paimon::KeptSnapshotTag`.
std::vector<Root> KeptRoots(const paimon::Store& store);
Root ReadRoot(const paimon::Store& store, std::string path);

struct Branch {
  std::string name;
  std::vector<Root> roots;
};

std::vector<Branch> ListBranches(const paimon::Store& store);

/// A stream reader's position.
struct Consumer {
  std::string name;
  int64_t next_snapshot = 0;
};

/// The one that is furthest behind.
std::optional<Consumer> SlowestConsumer(const paimon::Store& store);

/// The manifests of its base, its delta and its changelog.
std::vector<paimon::ManifestFileMeta> AllManifests(const paimon::Store& store, const Root& root);

/// Collects the paths of the data files, manifests, indexes and statistics of roots.
class References {
 public:
  References(paimon::Store store, const paimon::TableSchema& schema);

  /// Cheapest for snapshots that come in order.
  void Add(const Root& root);

  const std::set<std::string>& paths() const { return paths_; }

 private:
  void AddData(const std::vector<paimon::ManifestEntry>& entries);

  paimon::Store store_;
  paimon::DataPaths data_paths_;
  std::set<std::string> paths_;
  std::set<std::string> snapshots_;
};

/// The bare names of all that a snapshot, tag or branch needs, as of a moment during the call.
/// Starts again if an expiry races with it. Throws Error with kUnsupported if the table keeps
/// changelogs beyond their snapshots.
std::set<std::string> NeededNames(const paimon::Store& store, const paimon::TableSchema& schema);

/// Of the files that snapshots before `oldest` had, those that are still needed, among others. A
/// file is in an unbroken run of snapshots, so this reads only the two ends of the history. It does
/// not start again.
std::set<std::string> NeededNamesFrom(const paimon::Store& store, const paimon::TableSchema& schema,
                                      int64_t oldest);

}  // namespace lakepact::upkeep
