#include "lake/paimon/conflicts.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

namespace lakepact::paimon {
namespace {

// What a request changes.
struct Footprint {
  explicit Footprint(const CommitRequest& request) {
    for (const ManifestEntry& entry : request.deleted) partitions.insert(entry.partition);
    for (const IndexEntry& entry : request.index_added) partitions.insert(entry.partition);
    for (const ManifestEntry& entry : request.added) {
      partitions.insert(entry.partition);
      if (entry.file.level > 0) upper_levels.emplace(entry.partition, entry.bucket);
    }
  }

  std::set<std::string> partitions;
  // The buckets that get files above level 0, where key ranges must not overlap.
  std::set<std::pair<std::string, int>> upper_levels;
};

bool Collides(const Store& store, const CommitRequest& request, const Footprint& footprint,
              const Snapshot& other) {
  const bool changes_rows =
      other.commit_kind == CommitKind::kAppend || other.commit_kind == CommitKind::kOverwrite;
  if (changes_rows && request.isolation == Isolation::kTable) return true;
  return std::ranges::any_of(store.DeltaEntries(other), [&](const ManifestEntry& entry) {
    if (changes_rows && request.isolation == Isolation::kPartitions &&
        footprint.partitions.contains(entry.partition)) {
      return true;
    }
    return entry.kind == FileKind::kAdd && entry.file.level > 0 &&
           footprint.upper_levels.contains({entry.partition, entry.bucket});
  });
}

std::set<std::string> IndexFiles(const Store& store, const std::optional<Snapshot>& snapshot,
                                 const Footprint& footprint) {
  std::set<std::string> names;
  if (!snapshot) return names;
  for (const IndexEntry& entry : ReadIndex(store, *snapshot)) {
    if (footprint.partitions.contains(entry.partition)) names.insert(entry.file_name);
  }
  return names;
}

std::optional<std::string> FindLaterWrite(const Store& store, const CommitRequest& request,
                                          const std::optional<Snapshot>& parent) {
  const std::optional<Snapshot>& base = request.base;
  if (base) {
    const std::optional<Snapshot> stored = store.FindSnapshot(base->id);
    if (!parent || !stored || CommitIdentity(*stored) != CommitIdentity(*base)) {
      return fmt::format("snapshot {} was rolled back or has expired", base->id);
    }
  }
  if (!parent) return std::nullopt;
  const Footprint footprint(request);
  for (int64_t id = base ? base->id + 1 : 1; id <= parent->id; ++id) {
    const std::optional<Snapshot> other = store.FindSnapshot(id);
    if (!other || Collides(store, request, footprint, *other)) {
      return fmt::format("another writer committed snapshot {}", id);
    }
  }
  if (request.isolation != Isolation::kFiles &&
      parent->index_manifest != (base ? base->index_manifest : std::nullopt) &&
      IndexFiles(store, base, footprint) != IndexFiles(store, parent, footprint)) {
    return "another writer changed the index";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> FindConflict(const Store& store, const CommitRequest& request,
                                        const std::optional<Snapshot>& parent,
                                        std::span<const ManifestFileMeta> manifests) {
  if (request.isolation != Isolation::kNone) {
    if (request.base && parent && CommitIdentity(*request.base) == CommitIdentity(*parent)) {
      return std::nullopt;
    }
    if (auto conflict = FindLaterWrite(store, request, parent)) return conflict;
  }
  if (request.deleted.empty()) return std::nullopt;
  std::unordered_set<std::string> live;
  for (const ManifestEntry& entry : store.LiveEntries(manifests)) live.insert(FileIdentity(entry));
  for (const ManifestEntry& entry : request.deleted) {
    if (!live.contains(FileIdentity(entry))) {
      return fmt::format("another writer removed {}", entry.file.file_name);
    }
  }
  return std::nullopt;
}

}  // namespace lakepact::paimon
