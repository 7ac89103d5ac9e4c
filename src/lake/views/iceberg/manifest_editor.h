#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "lake/views/iceberg/source.h"
#include "lakepact/iceberg/manifest.h"

namespace lakepact::publish {

/// Of a snapshot that is being written.
struct Numbers {
  int64_t snapshot_id = 0;
  int64_t sequence_number = 0;
  /// Goes into the names of its files: a sequence number above all that are published.
  int64_t generation = 0;
  /// In format version 3.
  std::optional<int64_t> first_row_id;
};

struct Tally {
  int64_t files = 0;
  int64_t rows = 0;
  int64_t bytes = 0;
  void Add(const iceberg::DataFile& file);
};

/// Makes a snapshot's manifests of one content, data or deletes, from its parent's.
class ManifestEditor {
 public:
  /// The path of each new manifest is added to `created`. Both it and `source` must outlive this.
  ManifestEditor(const Source& source, const Numbers& numbers, iceberg::ManifestContent content,
                 std::vector<std::string>& created);

  void Add(iceberg::DataFile file);
  /// Removes that data file, or the delete file that applies to it.
  void Remove(const paimon::ManifestEntry& data_file);
  /// Leaves out the entries of files that earlier snapshots removed, whose partitions are values.
  void ForgetRemoved() { forgets_removed_ = true; }

  /// The snapshot's manifests. Call it once. Throws Error with kCorrupt if `parent` lacks a file to
  /// remove.
  std::vector<iceberg::ManifestFile> Finish(std::span<const iceberg::ManifestFile> parent);

  const Tally& added() const { return added_; }
  const Tally& removed() const { return removed_; }

 private:
  using EntryLists = std::map<std::string, std::vector<iceberg::ManifestEntry>>;

  /// The entries of the manifests that have to be written again, by their paths.
  EntryLists ReadAffected(std::span<const iceberg::ManifestFile> manifests) const;
  bool MayHoldRemovedFile(const iceberg::ManifestFile& manifest) const;
  void MergeSmallManifests();
  /// Copies a live entry of an earlier snapshot.
  void Rewrite(iceberg::ManifestEntry& entry);
  void Append(const iceberg::ManifestEntry& entry);
  void CloseManifest();

  const Source& source_;
  Numbers numbers_;
  iceberg::ManifestContent content_;
  std::vector<std::string>& created_;
  std::vector<iceberg::Field> partition_type_;

  std::unordered_set<std::string> to_remove_;
  std::map<std::string, std::vector<Datum>> removed_partitions_;
  bool forgets_removed_ = false;
  Tally added_;
  Tally removed_;

  std::vector<iceberg::ManifestFile> inherited_;
  std::vector<iceberg::ManifestFile> written_;
  std::optional<iceberg::ManifestWriter> open_;
};

}  // namespace lakepact::publish
