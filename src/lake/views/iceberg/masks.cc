#include "lake/views/iceberg/masks.h"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_set>
#include <utility>

#include "lake/paimon/data/vectors.h"
#include "lake/paimon/lsm/masks.h"

namespace lakepact::publish {
namespace {

using paimon::ManifestEntry;
using Entries = std::vector<ManifestEntry>;

/// Moves those of `found` that belong to `files` into `masks`.
void Take(lsm::Masks& found, std::span<const ManifestEntry> files, bool joins,
          std::vector<Mask>& masks) {
  for (const ManifestEntry& file : files) {
    if (const auto rows = found.find(file.file.file_name); rows != found.end()) {
      masks.push_back({file, std::move(rows->second), joins});
    } else if (!joins) {
      masks.push_back({file});
    }
  }
}

/// What one commit did to one bucket.
struct BucketChange {
  bool lost_files = false;
  bool lost_retractions = false;
  int output_level = std::numeric_limits<int>::max();

  /// A compaction keeps each key's winner, so the masks of other files hold, unless it dropped a
  /// retraction. It does so only when no older level has rows; a row of a newer level that had lost
  /// to the retraction by `sequence.field` then shows again.
  bool MayUnmask(const ManifestEntry& kept) const {
    return lost_retractions && kept.file.level <= output_level;
  }
};

using BucketKey = std::pair<std::string_view, int>;

std::map<BucketKey, BucketChange> ByBucket(const FileChange& change) {
  std::map<BucketKey, BucketChange> buckets;
  for (const ManifestEntry& entry : change.removed) {
    BucketChange& bucket = buckets[{entry.partition, entry.bucket}];
    bucket.lost_files = true;
    bucket.lost_retractions |= entry.file.delete_row_count != 0;
  }
  for (const ManifestEntry& entry : change.added) {
    int& level = buckets[{entry.partition, entry.bucket}].output_level;
    level =
        level == BucketChange().output_level ? entry.file.level : std::max(level, entry.file.level);
  }
  return buckets;
}

std::vector<Mask> ChangedKeyMasks(const Source& source, const paimon::Snapshot& commit,
                                  const FileChange& change, const DeleteFiles& before) {
  const std::map<BucketKey, BucketChange> buckets = ByBucket(change);
  if (buckets.empty()) return {};
  std::unordered_set<std::string_view> new_names;
  for (const ManifestEntry& entry : change.added) new_names.insert(entry.file.file_name);
  const bool compacts =
      commit.commit_kind == paimon::CommitKind::kCompact && source.rule.compaction_keeps_rows();

  // In buckets that only gained files; in compacted ones; and in the rest.
  Entries kept;
  Entries added;
  Entries settled;
  Entries unsettled;
  Entries reshaped;
  for (ManifestEntry& entry : source.ShownFiles(commit)) {
    const auto bucket = buckets.find({entry.partition, entry.bucket});
    if (bucket == buckets.end()) continue;
    const bool is_new = new_names.contains(entry.file.file_name);
    if (!bucket->second.lost_files) {
      (is_new ? added : kept).push_back(std::move(entry));
    } else if (compacts) {
      const bool may_change =
          is_new || (before.contains(entry.file.file_name) && bucket->second.MayUnmask(entry));
      (may_change ? unsettled : settled).push_back(std::move(entry));
    } else {
      reshaped.push_back(std::move(entry));
    }
  }

  const paimon::TableSchema& schema = source.schemas.latest();
  std::vector<Mask> masks;
  lsm::Masks found = lsm::FindNewMasks(source.store, schema, kept, added);
  Take(found, kept, /*joins=*/true, masks);
  Take(found, added, /*joins=*/true, masks);
  found = lsm::FindMasksOf(source.store, schema, unsettled, settled);
  Take(found, unsettled, /*joins=*/false, masks);
  found = lsm::FindMasks(source.store, schema, reshaped);
  Take(found, reshaped, /*joins=*/false, masks);
  return masks;
}

using Vectors = std::map<std::string, paimon::VectorLocation>;

Vectors ListVectors(const Source& source, const paimon::Snapshot& commit) {
  return paimon::FindVectors(paimon::DataFiles(source.store, source.schemas.latest()), commit);
}

/// The masks of those `files` that have a vector or had a delete file, less those whose vector is
/// the one in `published`.
std::vector<Mask> CopyVectors(const Source& source, const paimon::Snapshot& commit,
                              std::span<const ManifestEntry> files, const DeleteFiles& before,
                              const Vectors& published) {
  const Vectors vectors = ListVectors(source, commit);
  std::vector<Mask> masks;
  for (const ManifestEntry& file : files) {
    const std::string& name = file.file.file_name;
    const auto found = vectors.find(name);
    if (found == vectors.end()) {
      if (before.contains(name)) masks.push_back({file});
      continue;
    }
    const paimon::VectorLocation& vector = found->second;
    const auto old = published.find(name);
    if (before.contains(name) && old != published.end() && old->second == vector) continue;
    masks.push_back({file, paimon::ReadVector(source.store.fs(), vector)});
  }
  return masks;
}

}  // namespace

std::vector<Mask> AllMasks(const Source& source, const paimon::Snapshot& commit,
                           std::span<const ManifestEntry> shown) {
  std::vector<Mask> masks;
  if (source.rule.masking() == Masking::kVectors) {
    masks = CopyVectors(source, commit, shown, {}, {});
  } else if (source.rule.masking() == Masking::kKeys) {
    lsm::Masks found = lsm::FindMasks(source.store, source.schemas.latest(), shown);
    Take(found, shown, /*joins=*/false, masks);
  }
  std::erase_if(masks, [](const Mask& mask) { return mask.rows.isEmpty(); });
  return masks;
}

std::vector<Mask> ChangedMasks(const Source& source, const paimon::Snapshot& commit,
                               const FileChange& change, const DeleteFiles& before) {
  if (source.rule.masking() == Masking::kNone) return {};
  if (source.rule.masking() == Masking::kKeys)
    return ChangedKeyMasks(source, commit, change, before);
  Vectors published;
  if (const auto parent = source.store.FindSnapshot(commit.id - 1)) {
    published = ListVectors(source, *parent);
  }
  return CopyVectors(source, commit, source.ShownFiles(commit), before, published);
}

}  // namespace lakepact::publish
