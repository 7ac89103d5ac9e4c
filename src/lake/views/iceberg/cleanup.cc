#include "lake/views/iceberg/cleanup.h"

#include <algorithm>
#include <set>
#include <span>
#include <string>

#include "lake/views/iceberg/delete_files.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/refs.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/manifest_list.h"
#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::publish {
namespace {

using Snapshots = std::span<const iceberg::Snapshot>;

/// The unbroken line of parents that ends in the current snapshot. Those before it are tagged.
Snapshots History(const iceberg::TableMetadata& view) {
  const Snapshots all = view.snapshots;
  size_t start = all.size() - 1;
  while (start > 0 && all[start].parent_snapshot_id == all[start - 1].snapshot_id) --start;
  return all.subspan(start);
}

void AddFileNames(FileSystem& fs, Snapshots snapshots, std::set<std::string>& names) {
  for (const iceberg::Snapshot& snapshot : snapshots) {
    names.emplace(io::BaseName(snapshot.manifest_list));
    auto manifests = iceberg::ReadManifestList(fs, snapshot.manifest_list);
    std::erase_if(manifests, [&](const iceberg::ManifestFile& manifest) {
      return !names.emplace(io::BaseName(manifest.manifest_path)).second;
    });
    for (const auto& [data_file, file] : ListDeleteFiles(fs, manifests)) {
      names.emplace(io::BaseName(file.file_path));
    }
  }
}

/// With its current snapshot alone.
std::optional<iceberg::TableMetadata> ReadUnlessDamaged(const ViewFolder& folder, int64_t version) {
  try {
    return folder.Read(version, iceberg::History::kCurrentSnapshot);
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt) throw;
    return std::nullopt;
  }
}

/// `snap-<n>-<uuid>.avro` or `<uuid>-m<n>.avro`.
bool IsNamedByJava(std::string_view name) {
  const auto dashes = std::ranges::count(name, '-');
  return name.starts_with("snap-") ? dashes == 6 : dashes == 5 && name.contains("-m");
}

/// Java's names do not say which snapshot made them, so their age has to.
bool IsOlderJavaFile(const ViewFolder& folder, const std::string& name, int64_t time_ms) {
  if (!IsNamedByJava(name)) return false;
  const std::optional<FileInfo> file = folder.fs().Stat(io::Join(folder.path(), name));
  return file && file->modified_ms < time_ms;
}

/// A file is listed by an unbroken run of snapshots. So one that was made before the oldest
/// snapshot still wanted, and that this snapshot does not list, is listed by no later one.
void DeleteUnlisted(const ViewFolder& folder, const Listing& listing,
                    const iceberg::TableMetadata& newest, const iceberg::TableMetadata& oldest) {
  const Snapshots history = History(newest);
  const iceberg::Snapshot& history_start = history.front();
  const iceberg::Snapshot& oldest_head = *oldest.CurrentSnapshot();
  const int64_t floor = std::min(history_start.sequence_number, oldest_head.sequence_number);
  const bool java_is_past = IsStamped(oldest_head) && IsStamped(history_start);

  std::set<std::string> listed;
  for (const std::string& name : listing.files) {
    const std::optional<int64_t> made_by = GenerationOf(name);
    if (made_by ? *made_by >= floor : !(java_is_past && IsNamedByJava(name))) continue;
    if (listed.empty()) {
      AddFileNames(folder.fs(), {newest.snapshots.data(), &history_start + 1}, listed);
      AddFileNames(folder.fs(), {&oldest_head, 1}, listed);
    }
    if (listed.contains(name)) continue;
    if (made_by || IsOlderJavaFile(folder, name, oldest_head.timestamp_ms)) {
      folder.fs().Delete(io::Join(folder.path(), name));
    }
  }
}

}  // namespace

void ExpireSnapshots(iceberg::TableMetadata& view, const ViewOptions& options, int64_t first_kept) {
  const int64_t now = NowMillis();
  const auto is_kept = [&](const iceberg::Snapshot& snapshot) {
    const int64_t newer = *view.current_snapshot_id - snapshot.snapshot_id;
    if (snapshot.snapshot_id < first_kept) return newer == 0;
    return newer < options.min_snapshots ||
           (newer < options.max_snapshots &&
            now - snapshot.timestamp_ms <= options.snapshot_age_ms);
  };
  const Snapshots history = History(view);
  view.snapshot_log.clear();
  for (auto kept = std::ranges::find_if(history, is_kept); kept != history.end(); ++kept) {
    view.snapshot_log.push_back({kept->timestamp_ms, kept->snapshot_id});
  }
  std::erase_if(view.snapshots, [&](const iceberg::Snapshot& snapshot) {
    return snapshot.snapshot_id < view.snapshot_log.front().snapshot_id &&
           !IsTagged(view, snapshot);
  });
}

void DeleteOldFiles(const ViewFolder& folder, const Listing& listing,
                    const iceberg::TableMetadata& newest, const ViewOptions& options) {
  const std::span<const int64_t> versions = listing.versions;
  const size_t old =
      versions.size() - std::min(versions.size(), options.previous_versions + size_t{1});
  if (options.delete_old_versions) {
    for (const int64_t version : versions.first(old))
      folder.fs().Delete(folder.VersionPath(version));
  }
  const std::optional<iceberg::TableMetadata> oldest = ReadUnlessDamaged(folder, versions[old]);
  if (oldest && oldest->CurrentSnapshot() != nullptr) {
    DeleteUnlisted(folder, listing, newest, *oldest);
  }
}

void DeleteAllUnlisted(const ViewFolder& folder, const Listing& listing,
                       const iceberg::TableMetadata& newest) {
  const auto has_listed_head = [&](int64_t version) {
    const std::optional<iceberg::TableMetadata> view = ReadUnlessDamaged(folder, version);
    const iceberg::Snapshot* head = view ? view->CurrentSnapshot() : nullptr;
    return head != nullptr && std::ranges::contains(newest.snapshots, head->manifest_list,
                                                    &iceberg::Snapshot::manifest_list);
  };
  size_t old = listing.versions.size() - 1;
  while (old > 0 && has_listed_head(listing.versions[old - 1])) --old;
  for (size_t i = 0; i < old; ++i) folder.fs().Delete(folder.VersionPath(listing.versions[i]));

  std::set<std::string> listed;
  AddFileNames(folder.fs(), newest.snapshots, listed);
  for (const std::string& name : listing.files) {
    if (listed.contains(name)) continue;
    const std::string path = io::Join(folder.path(), name);
    if (const std::optional<int64_t> generation = GenerationOf(name)) {
      if (*generation <= newest.last_sequence_number) folder.fs().Delete(path);
    } else if (IsOlderJavaFile(folder, name, newest.last_updated_ms)) {
      folder.fs().Delete(path);
    }
  }
}

}  // namespace lakepact::publish
