#include "lake/paimon/shared_hashes.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "lake/paimon/hash_file.h"
#include "lake/paimon/index.h"
#include "lake/paimon/manifest_writer.h"
#include "lake/paimon/upkeep_options.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

constexpr int64_t kSharingSnapshots = 32;
// The newest snapshots are left alone, since running commands are likely to be reading them.
constexpr int64_t kUnsharedSnapshots = 8;
// A smaller file is not worth writing an index manifest again.
constexpr int64_t kMinSharedBytes = 8 << 10;

// The index manifests of consecutive snapshots, each named once, newest first. Empty if one of the
// snapshots has expired or has no index.
std::vector<std::string> IndexManifestsOf(const Store& store, int64_t first, int64_t last) {
  std::vector<std::string> names;
  for (int64_t id = last; id >= first; --id) {
    const std::optional<Snapshot> snapshot = store.FindSnapshot(id);
    if (!snapshot || !snapshot->index_manifest) return {};
    if (names.empty() || names.back() != *snapshot->index_manifest) {
      names.push_back(*snapshot->index_manifest);
    }
  }
  return names;
}

// Java Paimon's branches and rollbacks name the index files of old snapshots in manifests of their
// own, where lakepact's rollback copies them.
bool MayNameOldFiles(const Store& store, int64_t first, int64_t last) {
  if (!store.fs().ListNames(io::Join(store.root(), "branch")).empty()) return true;
  return std::ranges::any_of(std::views::iota(first, last + 1), [&](int64_t id) {
    const std::optional<Snapshot> snapshot = store.FindSnapshot(id);
    return !snapshot || (snapshot->commit_kind == CommitKind::kOverwrite &&
                         !snapshot->commit_user.starts_with("lakepact-"));
  });
}

// A purge deletes the index files that have an erased key, and keeps the snapshots that name other
// ones as tags. It leaves a file in this folder while it runs, and removes the oldest snapshots.
bool MayBePurged(const Store& store, int64_t first) {
  return !store.fs().ListNames(io::Join(store.root(), "lakepact/pauses")).empty() ||
         !store.fs().Stat(store.SnapshotPath(first));
}

// Some consecutive indexes, newest first. The first and the last stay as they are.
class IndexHistory {
 public:
  IndexHistory(const Store& store, std::vector<std::string> names)
      : store_(store), names_(std::move(names)) {
    indexes_.reserve(names_.size());
    for (const std::string& name : names_) {
      const std::string path = store.ManifestPath(name);
      Index& index = indexes_.emplace_back();
      for (IndexEntry& entry : DecodeIndexManifest(store.fs().Read(path), path)) {
        if (entry.type != kHashIndex || entry.has_unknown_fields) is_plain_ = false;
        const Bucket bucket(entry.partition, entry.bucket);
        if (!index.try_emplace(bucket, std::move(entry)).second) is_plain_ = false;
      }
    }
  }

  // The manifests are replaced from the newest back. So even after a crash each file is named by an
  // unbroken run of snapshots, which expiry relies on.
  void Share(avro::Codec codec, int64_t first_id) {
    if (!is_plain_) return;
    for (const auto& [bucket, newest] : indexes_.front()) ShareBucket(bucket, newest);
    if (changed_.empty() || MayBePurged(store_, first_id)) return;
    for (const size_t i : changed_) {
      const std::vector<IndexEntry> entries(std::from_range, std::views::values(indexes_[i]));
      store_.fs().Put(store_.ManifestPath(names_[i]), EncodeIndexManifest(entries, codec));
    }
    for (const std::string& path : replaced_) store_.fs().Delete(path);
  }

 private:
  using Bucket = std::pair<std::string, int>;
  using Index = std::map<Bucket, IndexEntry>;

  // Stops at an overwrite or a purge, before which the bucket had other hashes.
  void ShareBucket(const Bucket& bucket, const IndexEntry& newest) {
    const auto oldest = indexes_.back().find(bucket);
    std::string hashes;
    for (size_t i = 1; i + 1 < indexes_.size(); ++i) {
      const auto found = indexes_[i].find(bucket);
      if (found == indexes_[i].end()) return;
      IndexEntry& file = found->second;
      if (file == newest) continue;
      const bool is_older = oldest != indexes_.back().end() && oldest->second == file;
      if (is_older || file.file_size < kMinSharedBytes || file.external_path) return;
      if (hashes.empty()) hashes = ReadHashFile(store_, newest);
      const std::string path = IndexFilePath(store_, file);
      if (!replaced_.contains(path) && !IsBeginningOf(file, hashes)) return;
      replaced_.insert(path);
      changed_.insert(i);
      file = newest;
    }
  }

  const Store& store_;
  std::vector<std::string> names_;
  std::vector<Index> indexes_;
  bool is_plain_ = true;
  std::set<size_t> changed_;
  std::set<std::string> replaced_;
};

}  // namespace

void ShareHashFiles(const Store& store, const TableSchema& schema, int64_t snapshot_id) {
  if (snapshot_id % kSharingSnapshots != 0 || schema.primary_keys.empty() ||
      !ExpiresItself(schema.options)) {
    return;
  }
  const int64_t last = snapshot_id - kUnsharedSnapshots;
  const int64_t first = std::max<int64_t>(last - kSharingSnapshots, 1);
  std::vector<std::string> names = IndexManifestsOf(store, first, last);
  if (names.size() < 3 || MayNameOldFiles(store, first + 1, snapshot_id)) return;
  IndexHistory(store, std::move(names)).Share(ManifestOptions(schema.options).codec, first);
}

}  // namespace lakepact::paimon
