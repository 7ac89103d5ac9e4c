#pragma once

#include <map>
#include <vector>

#include "lake/iceberg/manifest_reader.h"
#include "lakepact/iceberg/scan.h"

namespace lakepact::iceberg {

/// The live files of a manifest, going by its list.
inline int64_t ListedFiles(const ManifestFile& manifest) {
  return int64_t{manifest.added_files_count.value_or(0)} +
         manifest.existing_files_count.value_or(0);
}

/// Reads the live entries of manifests that a filter might match. Immutable and thread-safe.
class Pruner {
 public:
  /// All three must outlive the pruner. `filter` is bound to `schema`.
  Pruner(const Table& table, const Schema& schema, const Predicate& filter);

  /// Goes by the manifest's line in its list, and throws Error with kCorrupt if that is unusable.
  bool MightMatch(const ManifestFile& manifest) const;

  /// For a manifest that `MightMatch`. Counts the files that it sees and prunes.
  PruningCounts Read(const ManifestFile& manifest, const EntryVisitor& visit) const;

  /// A field of the scan's schema, or else of the newest schema that had it. Null if none did.
  const Field* FindField(int id) const;
  bool IsUnpartitioned(int spec_id) const { return specs_.at(spec_id).unpartitioned; }

 private:
  struct Spec {
    std::vector<Field> type;
    Predicate filter;
    bool unpartitioned = true;

    size_t PositionOf(int field_id) const;
  };

  bool BoundsMightMatch(const DataFile& file, const StoredStats& stats) const;

  FileSystem& fs_;
  const Schema& schema_;
  const Predicate& filter_;
  std::map<int, const Field*> all_fields_;
  std::map<int, Spec> specs_;
};

}  // namespace lakepact::iceberg
