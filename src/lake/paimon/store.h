#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/manifest.h"
#include "lake/paimon/snapshot.h"
#include "lakepact/file_system.h"
#include "schemas/paimon/schema.h"

namespace lakepact::paimon {

/// Reads the metadata under one table's folder. Holds no state, so it is thread-safe and cheap to
/// copy. Methods throw Error with kIo, kCorrupt or kUnsupported, and with kNotFound for a file that
/// other metadata names, which expiry may have removed.
class Store {
 public:
  /// `fs` must outlive the store.
  Store(FileSystem& fs, std::string root) : fs_(&fs), root_(std::move(root)) {}

  FileSystem& fs() const { return *fs_; }
  const std::string& root() const { return root_; }

  std::string SchemaPath(int64_t id) const;
  std::string SnapshotPath(int64_t id) const;
  /// Of a manifest or a manifest list.
  std::string ManifestPath(std::string_view name) const;

  /// Nullopt if no table is here.
  std::optional<TableSchema> LatestSchema() const;
  TableSchema ReadSchema(int64_t id) const;

  /// Nullopt if nothing has been committed. Follows the hint, and lists the folder if it is stale.
  std::optional<int64_t> LatestSnapshotId() const;
  std::optional<int64_t> EarliestSnapshotId() const;
  std::optional<Snapshot> LatestSnapshot() const;
  /// Nullopt if it has expired or is yet to come.
  std::optional<Snapshot> FindSnapshot(int64_t id) const;

  /// What the hint says, unchecked.
  std::optional<int64_t> LatestHint() const;
  /// Points the hint at the newest snapshot, which is `id` or follows it. This also makes the
  /// snapshots beside the hint durable.
  void WriteLatestHint(int64_t id) const;
  void WriteEarliestHint(int64_t id) const;

  std::vector<ManifestFileMeta> ReadManifestList(std::string_view name) const;
  /// The base list, then the delta list.
  std::vector<ManifestFileMeta> ReadAllManifests(const Snapshot& snapshot) const;
  /// The entries of the manifests, in order.
  std::vector<ManifestEntry> ReadEntries(std::span<const ManifestFileMeta> manifests) const;

  /// What this commit added and deleted. A compaction may delete a file and add it again.
  std::vector<ManifestEntry> DeltaEntries(const Snapshot& snapshot) const;
  /// The files that make up the table at `snapshot`, oldest first.
  std::vector<ManifestEntry> LiveEntries(const Snapshot& snapshot) const;
  /// The files that `manifests` add and do not delete.
  std::vector<ManifestEntry> LiveEntries(std::span<const ManifestFileMeta> manifests) const;

 private:
  FileSystem* fs_;
  std::string root_;
};

}  // namespace lakepact::paimon
