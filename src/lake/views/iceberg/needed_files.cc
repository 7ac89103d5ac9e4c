#include "lake/views/iceberg/needed_files.h"

#include <algorithm>
#include <map>

#include "formats/datafile/partitioner.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/manifest.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

// The partitions that a manifest names, by `datafile::PartitionKey`.
struct NamedPartitions {
  std::set<std::string> live;
  std::set<std::string> removed;
};

}  // namespace

std::set<int64_t> FindEmptiedPartitions(FileSystem& fs, const iceberg::TableMetadata& view,
                                        const FileFilter& counts) {
  std::map<std::string, NamedPartitions> known;
  const auto read = [&](const iceberg::ManifestFile& manifest) -> const NamedPartitions& {
    const auto [named, is_new] = known.try_emplace(manifest.manifest_path);
    if (!is_new) return named->second;
    iceberg::ReadManifest(fs, manifest, {.column_stats = false}, [&](const auto& entry) {
      const iceberg::DataFile& file = entry.data_file;
      if (entry.is_live()) {
        named->second.live.insert(datafile::PartitionKey(file.partition));
      } else if (counts(file.referenced_data_file.value_or(file.file_path), file.partition)) {
        named->second.removed.insert(datafile::PartitionKey(file.partition));
      }
    });
    return named->second;
  };
  std::set<int64_t> ids;
  for (const iceberg::Snapshot& snapshot : view.snapshots) {
    const auto manifests = iceberg::ReadManifestList(fs, snapshot.manifest_list);
    std::set<std::string> emptied;
    for (const iceberg::ManifestFile& manifest : manifests) {
      if (manifest.deleted_files_count != 0) emptied.insert_range(read(manifest).removed);
    }
    for (size_t i = 0; i < manifests.size() && !emptied.empty(); ++i) {
      const std::set<std::string>& live = read(manifests[i]).live;
      std::erase_if(emptied, [&](const std::string& key) { return live.contains(key); });
    }
    if (!emptied.empty()) ids.insert(snapshot.snapshot_id);
  }
  return ids;
}

std::set<std::string> ListDataFileNames(FileSystem& fs, const iceberg::TableMetadata& view) {
  std::set<std::string> names;
  std::set<std::string> seen;
  const auto add = [&](const iceberg::Snapshot& snapshot) {
    for (const auto& manifest : iceberg::ReadManifestList(fs, snapshot.manifest_list)) {
      if (manifest.content != iceberg::ManifestContent::kData) continue;
      if (seen.contains(manifest.manifest_path)) continue;
      iceberg::ReadManifest(fs, manifest, {.column_stats = false}, [&](const auto& entry) {
        if (entry.is_live()) names.emplace(io::BaseName(entry.data_file.file_path));
      });
      seen.insert(manifest.manifest_path);
    }
  };
  for (const iceberg::Snapshot& snapshot : view.snapshots) {
    try {
      add(snapshot);
    } catch (const Error& error) {
      // An expiry has taken it from the view meanwhile, so no reader can reach its files.
      if (error.code() != codes::kNotFound) throw;
    }
  }
  return names;
}

}  // namespace lakepact::publish
