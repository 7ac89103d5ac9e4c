#include "lake/views/iceberg/retention.h"

#include <algorithm>
#include <map>

#include "formats/datafile/partitioner.h"
#include "lake/views/iceberg/delete_files.h"
#include "lake/views/iceberg/lineage.h"
#include "lake/views/iceberg/options.h"
#include "lake/views/iceberg/publish.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/manifest.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

struct StoredView {
  /// Nullopt if the table has no view.
  std::optional<ViewOptions> options;
  /// Nullopt also if the view is yet to be made.
  std::optional<iceberg::TableMetadata> metadata;
};

StoredView ReadView(const paimon::Store& store) {
  StoredView view;
  if (const auto schema = store.LatestSchema()) view.options = ParseViewOptions(schema->options);
  if (!view.options) return view;
  const ViewFolder folder(store.fs(), ViewDirectory(store.root(), *view.options));
  view.metadata = ReadOwnView(store, folder, folder.List());
  return view;
}

// The partitions that a manifest names, by `datafile::PartitionKey`.
struct NamedPartitions {
  std::set<std::string> live;
  std::set<std::string> removed;
};

}  // namespace

std::set<int64_t> SnapshotsWithEmptiedPartitions(
    FileSystem& fs, const std::string& table_path,
    const std::function<bool(const std::string&, std::span<const Datum>)>& counts) {
  const StoredView view = ReadView(paimon::Store(fs, io::Absolute(table_path)));
  if (!view.metadata) return {};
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
  for (const iceberg::Snapshot& snapshot : view.metadata->snapshots) {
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

std::optional<int64_t> OldestNeededSnapshot(FileSystem& fs, const std::string& table_path) {
  const StoredView view = ReadView(paimon::Store(fs, io::Absolute(table_path)));
  if (!view.options) return std::nullopt;
  return view.metadata ? view.metadata->current_snapshot_id : 0;
}

std::set<std::string> DataFilesInView(FileSystem& fs, const std::string& table_path) {
  const StoredView view = ReadView(paimon::Store(fs, io::Absolute(table_path)));
  if (!view.metadata) return {};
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
  for (const iceberg::Snapshot& snapshot : view.metadata->snapshots) {
    try {
      add(snapshot);
    } catch (const Error& error) {
      // An expiry has taken it from the view meanwhile, so no reader can reach its files.
      if (error.code() != codes::kNotFound) throw;
    }
  }
  return names;
}

std::optional<std::map<std::string, int64_t>> CountMaskedRows(FileSystem& fs,
                                                              const std::string& table_path) {
  const StoredView view = ReadView(paimon::Store(fs, io::Absolute(table_path)));
  if (!view.metadata || !view.options->exact) return std::nullopt;
  const auto manifests =
      iceberg::ReadManifestList(fs, view.metadata->CurrentSnapshot()->manifest_list);
  std::map<std::string, int64_t> counts;
  for (const auto& [name, file] : ListDeleteFiles(fs, manifests)) counts[name] = file.record_count;
  return counts;
}

}  // namespace lakepact::publish
