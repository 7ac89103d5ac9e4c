#include "lakepact/iceberg/scan.h"

#include <fmt/format.h>
#include <algorithm>
#include <iterator>
#include <utility>

#include "lake/iceberg/scan/delete_index.h"
#include "lake/iceberg/scan/pruner.h"
#include "lake/iceberg/scan/ranges.h"
#include "lakepact/diagnostic.h"
#include "support/base/parallel.h"
#include "support/base/text.h"

namespace lakepact::iceberg {
namespace {

/// The column `file_path` of position delete files.
constexpr int kDeletedPathId = 2147483546;

void RefuseEncrypted(const std::optional<std::string>& key, std::string_view path) {
  if (!key || key->empty()) return;
  throw Error(codes::kUnsupported, fmt::format("{} is encrypted", path),
              "lakepact does not read encrypted tables");
}

/// Runs `action`, and blames a kCorrupt error from it on `path`.
template <typename Action>
auto Blaming(std::string_view path, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    throw Error(codes::kCorrupt, fmt::format("{} is corrupt: {}", path, error.what()));
  }
}

/// A list that ends after its header is valid Avro, and would pass for an empty table.
std::vector<ManifestFile> ReadWholeList(FileSystem& fs, const Snapshot& snapshot) {
  std::vector<ManifestFile> manifests = ReadManifestList(fs, snapshot.manifest_list);
  const auto total = snapshot.summary.find("total-data-files");
  if (manifests.empty() && total != snapshot.summary.end() && ParseInt64(total->second) > 0) {
    throw Error(codes::kCorrupt,
                fmt::format("{} is corrupt: it is empty, but its snapshot has {} data files",
                            snapshot.manifest_list, total->second));
  }
  return manifests;
}

std::vector<ManifestFile> ListManifests(FileSystem& fs, const Snapshot& snapshot) try {
  RefuseEncrypted(snapshot.key_id, snapshot.manifest_list);
  if (!snapshot.manifest_list.empty()) return ReadWholeList(fs, snapshot);
  std::vector<ManifestFile> manifests;
  manifests.reserve(snapshot.manifests.size());
  for (const std::string& path : snapshot.manifests) {
    manifests.push_back({.manifest_path = path,
                         .partition_spec_id = ReadManifestSpecId(fs, path),
                         .added_snapshot_id = snapshot.snapshot_id});
  }
  return manifests;
} catch (const Error& error) {
  if (error.code() != codes::kNotFound) throw;
  throw Error(codes::kNotFound, error.what(),
              "if the table was moved or copied, relocate it (--relocate)");
}

int64_t SequenceNumber(const ManifestEntry& entry) {
  if (entry.sequence_number) return *entry.sequence_number;
  avro::ThrowCorrupt(fmt::format("{} has no sequence number", entry.data_file.file_path));
}

DeleteFile DescribeDeletes(ManifestEntry& entry, const StoredStats& stats, const Pruner& pruner) {
  DataFile& file = entry.data_file;
  DeleteFile deletes{.sequence_number = SequenceNumber(entry)};
  if (file.content == FileContent::kEqualityDeletes) {
    if (!file.equality_ids || file.equality_ids->empty()) {
      avro::ThrowCorrupt(fmt::format("{} has no equality ids", file.file_path));
    }
    deletes.global = pruner.IsUnpartitioned(file.spec_id);
    for (const int id : *file.equality_ids) {
      if (const Field* key = pruner.FindField(id)) {
        deletes.keys.emplace_back(key, AllowForNullParents(RangeOf(stats, *key), file));
      }
    }
  } else if (file.referenced_data_file) {
    deletes.paths = ValueRange::Of(*file.referenced_data_file);
  } else if (file.file_format == FileFormat::kPuffin) {
    avro::ThrowCorrupt(fmt::format("the vector in {} names no data file", file.file_path));
  } else {
    deletes.paths = RangeOf(stats, {.id = kDeletedPathId, .type = {.id = TypeId::kString}});
  }
  deletes.file = std::make_shared<const DataFile>(std::move(file));
  return deletes;
}

FileScanTask MakeTask(ManifestEntry& entry, const StoredStats& stats, const DeleteIndex& deletes) {
  const DataFile& file = entry.data_file;
  if (file.file_size_in_bytes < 0) {
    avro::ThrowCorrupt(fmt::format("{} has a negative size", file.file_path));
  }
  FileScanTask task{.length = file.file_size_in_bytes,
                    .first_row_id = file.first_row_id,
                    .data_sequence_number = entry.sequence_number};
  task.file = std::make_shared<const DataFile>(std::move(entry.data_file));
  if (!deletes.empty()) deletes.Attach(SequenceNumber(entry), stats, task);
  return task;
}

/// The manifests of one snapshot, read in parallel.
class SnapshotReader {
 public:
  SnapshotReader(const Table& table, const Snapshot& snapshot, const Pruner& pruner, int threads)
      : pruner_(pruner),
        list_path_(snapshot.manifest_list.empty() ? table.metadata_path() : snapshot.manifest_list),
        manifests_(ListManifests(table.fs(), snapshot)),
        threads_(threads > 0 ? threads : CoreCount()) {}

  const std::string& list_path() const { return list_path_; }

  /// What `add(entry, stats, items)` makes of the entries that are not pruned, in their order.
  template <typename Item, typename Add>
  std::vector<Item> Collect(ManifestContent content, PruningCounts& counts, Add add) const {
    const std::vector<const ManifestFile*> kept = Select(content, counts);
    std::vector<std::vector<Item>> parts(kept.size());
    std::vector<PruningCounts> part_counts(kept.size());
    const auto read = [&](size_t i) {
      // Local, so that threads do not write to one cache line.
      std::vector<Item> items;
      part_counts[i] = pruner_.Read(*kept[i], [&](ManifestEntry& entry, const StoredStats& stats) {
        add(entry, stats, items);
      });
      parts[i] = std::move(items);
    };
    ParallelFor(kept.size(), read, threads_);

    size_t total = 0;
    for (size_t i = 0; i < kept.size(); ++i) {
      total += parts[i].size();
      counts.files += part_counts[i].files;
      counts.files_pruned_by_partition += part_counts[i].files_pruned_by_partition;
      counts.files_pruned_by_bounds += part_counts[i].files_pruned_by_bounds;
    }
    std::vector<Item> all;
    all.reserve(total);
    for (std::vector<Item>& part : parts) {
      std::ranges::move(std::exchange(part, {}), std::back_inserter(all));
    }
    return all;
  }

 private:
  std::vector<const ManifestFile*> Select(ManifestContent content, PruningCounts& counts) const {
    std::vector<const ManifestFile*> kept;
    for (const ManifestFile& manifest : manifests_) {
      if (manifest.content != content) continue;
      ++counts.manifests;
      if (Blaming(list_path_, [&] { return pruner_.MightMatch(manifest); })) {
        RefuseEncrypted(manifest.key_metadata, manifest.manifest_path);
        kept.push_back(&manifest);
        continue;
      }
      ++counts.manifests_pruned;
      counts.files += ListedFiles(manifest);
      counts.files_pruned_by_manifest += ListedFiles(manifest);
    }
    return kept;
  }

  const Pruner& pruner_;
  std::string list_path_;
  std::vector<ManifestFile> manifests_;
  int threads_;
};

}  // namespace

ScanPlan PlanScan(const Table& table, const ScanOptions& options) {
  ScanPlan plan{.schema = table.SelectSchema(options.snapshot)};
  plan.filter = Predicate::Join(
      Op::kAnd, {Bind(options.filter, plan.schema, options.case_sensitive), options.bound_filter});
  const Snapshot* snapshot = table.SelectSnapshot(options.snapshot);
  if (snapshot == nullptr) return plan;
  plan.snapshot_id = snapshot->snapshot_id;

  const Pruner pruner(table, plan.schema, plan.filter);
  const SnapshotReader reader(table, *snapshot, pruner, options.threads);
  std::vector<DeleteFile> delete_files = reader.Collect<DeleteFile>(
      ManifestContent::kDeletes, plan.deletes,
      [&](ManifestEntry& entry, const StoredStats& stats, std::vector<DeleteFile>& files) {
        if (options.column_stats) stats.CopyTo(entry.data_file);
        files.push_back(DescribeDeletes(entry, stats, pruner));
      });
  const DeleteIndex deletes =
      Blaming(reader.list_path(), [&] { return DeleteIndex(std::move(delete_files)); });
  plan.tasks = reader.Collect<FileScanTask>(
      ManifestContent::kData, plan.data,
      [&](ManifestEntry& entry, const StoredStats& stats, std::vector<FileScanTask>& tasks) {
        if (options.column_stats) stats.CopyTo(entry.data_file);
        FileScanTask task = MakeTask(entry, stats, deletes);
        if (options.split_size > 0) {
          tasks.append_range(SplitTask(task, options.split_size));
        } else {
          tasks.push_back(std::move(task));
        }
      });
  return plan;
}

}  // namespace lakepact::iceberg
