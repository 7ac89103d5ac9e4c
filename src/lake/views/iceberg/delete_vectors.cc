#include "lake/views/iceberg/delete_vectors.h"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_set>
#include <utility>

#include "lake/paimon/data/vectors.h"
#include "lake/paimon/lsm/delete_vectors.h"

namespace lakepact::publish {
namespace {

using paimon::ManifestEntry;
using Entries = std::vector<ManifestEntry>;

/// Moves those of `found` that belong to `files` into `vectors`.
void Take(lsm::DeleteVectors& found, std::span<const ManifestEntry> files, bool joins,
          std::vector<DeleteVector>& vectors) {
  for (const ManifestEntry& file : files) {
    if (const auto rows = found.find(file.file.file_name); rows != found.end()) {
      vectors.push_back({file, std::move(rows->second), joins});
    } else if (!joins) {
      vectors.push_back({file});
    }
  }
}

/// What one commit did to one bucket.
struct BucketChange {
  bool lost_files = false;
  bool lost_retractions = false;
  int output_level = std::numeric_limits<int>::max();

  /// A compaction keeps each key's winner, so the vectors of other files hold, unless it dropped a
  /// retraction. It does so only when no older level has rows; a row of a newer level that had lost
  /// to the retraction by `sequence.field` then shows again.
  bool MayRevive(const ManifestEntry& kept) const {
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

std::vector<DeleteVector> ChangedKeyVectors(const Source& source, const paimon::Snapshot& commit,
                                            const FileChange& change, const DeleteFiles& before) {
  const std::map<BucketKey, BucketChange> buckets = ByBucket(change);
  if (buckets.empty()) return {};
  std::unordered_set<std::string_view> new_names;
  for (const ManifestEntry& entry : change.added) new_names.insert(entry.file.file_name);
  const bool compacts =
      commit.commit_kind == paimon::CommitKind::kCompact && source.rule.compaction_keeps_rows();

  // `kept` and `added` are for buckets that only gained files, `settled` and `unsettled` for
  // compacted buckets, and `reshaped` for all others.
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
          is_new || (before.contains(entry.file.file_name) && bucket->second.MayRevive(entry));
      (may_change ? unsettled : settled).push_back(std::move(entry));
    } else {
      reshaped.push_back(std::move(entry));
    }
  }

  const paimon::TableSchema& schema = source.schemas.latest();
  std::vector<DeleteVector> vectors;
  lsm::DeleteVectors found = lsm::FindNewDeleteVectors(source.store, schema, kept, added);
  Take(found, kept, /*joins=*/true, vectors);
  Take(found, added, /*joins=*/true, vectors);
  found = lsm::FindDeleteVectorsOf(source.store, schema, unsettled, settled);
  Take(found, unsettled, /*joins=*/false, vectors);
  found = lsm::FindDeleteVectors(source.store, schema, reshaped);
  Take(found, reshaped, /*joins=*/false, vectors);
  return vectors;
}

using Vectors = std::map<std::string, paimon::VectorLocation>;

Vectors ListVectors(const Source& source, const paimon::Snapshot& commit) {
  return paimon::FindVectors(paimon::DataFiles(source.store, source.schemas.latest()), commit);
}

/// Paimon's vectors for those `files` that have one or had a delete file. A vector that is still
/// the one in `published` is left out.
std::vector<DeleteVector> CopyVectors(const Source& source, const paimon::Snapshot& commit,
                                      std::span<const ManifestEntry> files,
                                      const DeleteFiles& before, const Vectors& published) {
  const Vectors stored = ListVectors(source, commit);
  std::vector<DeleteVector> vectors;
  for (const ManifestEntry& file : files) {
    const std::string& name = file.file.file_name;
    const auto found = stored.find(name);
    if (found == stored.end()) {
      if (before.contains(name)) vectors.push_back({file});
      continue;
    }
    const paimon::VectorLocation& vector = found->second;
    const auto old = published.find(name);
    if (before.contains(name) && old != published.end() && old->second == vector) continue;
    vectors.push_back({file, paimon::ReadVector(source.store.fs(), vector)});
  }
  return vectors;
}

}  // namespace

std::vector<DeleteVector> AllVectors(const Source& source, const paimon::Snapshot& commit,
                                     std::span<const ManifestEntry> shown) {
  std::vector<DeleteVector> vectors;
  if (source.rule.deletes() == Deletes::kVectors) {
    vectors = CopyVectors(source, commit, shown, {}, {});
  } else if (source.rule.deletes() == Deletes::kKeys) {
    lsm::DeleteVectors found = lsm::FindDeleteVectors(source.store, source.schemas.latest(), shown);
    Take(found, shown, /*joins=*/false, vectors);
  }
  std::erase_if(vectors, [](const DeleteVector& vector) { return vector.rows.isEmpty(); });
  return vectors;
}

std::vector<DeleteVector> ChangedVectors(const Source& source, const paimon::Snapshot& commit,
                                         const FileChange& change, const DeleteFiles& before) {
  if (source.rule.deletes() == Deletes::kNone) return {};
  if (source.rule.deletes() == Deletes::kKeys)
    return ChangedKeyVectors(source, commit, change, before);
  Vectors published;
  if (const auto parent = source.store.FindSnapshot(commit.id - 1)) {
    published = ListVectors(source, *parent);
  }
  return CopyVectors(source, commit, source.ShownFiles(commit), before, published);
}

}  // namespace lakepact::publish
