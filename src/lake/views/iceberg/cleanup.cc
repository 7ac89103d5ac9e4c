#include "lake/views/iceberg/cleanup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lake/views/iceberg/delete_files.h"
#include "lake/views/iceberg/ownership.h"
#include "lake/views/iceberg/refs.h"
#include "lakepact/diagnostic.h"
#include "lakepact/iceberg/manifest_list.h"
#include "support/base/ids.h"
#include "support/base/text.h"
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

void AddFileNames(FileSystem& fs, Snapshots snapshots, std::set<std::string>& names,
                  bool with_delete_files) {
  for (const iceberg::Snapshot& snapshot : snapshots) {
    names.emplace(io::BaseName(snapshot.manifest_list));
    auto manifests = iceberg::ReadManifestList(fs, snapshot.manifest_list);
    std::erase_if(manifests, [&](const iceberg::ManifestFile& manifest) {
      return !names.emplace(io::BaseName(manifest.manifest_path)).second;
    });
    if (!with_delete_files) continue;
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

bool IsYoungerThan(const std::optional<FileInfo>& file, int64_t age_ms) {
  return age_ms > 0 && file && NowMillis() - file->modified_ms < age_ms;
}

/// How many of the first versions are no longer kept. Java Iceberg's Hadoop catalog cannot refresh
/// a table once the version that it holds is gone, so recent ones stay longer.
size_t CountOldVersions(const ViewFolder& folder, std::span<const int64_t> versions,
                        const ViewOptions& options) {
  const auto beyond = [&](int kept) {
    return versions.size() - std::min(versions.size(), kept + size_t{1});
  };
  const auto is_recent = [&](size_t i) {
    return IsYoungerThan(folder.fs().Stat(folder.VersionPath(versions[i + 1])), options.grace_ms);
  };
  size_t old = beyond(options.recent_versions);
  while (old < beyond(options.previous_versions) && !is_recent(old)) ++old;
  return old;
}

/// A query reads manifests when it starts, but delete files for as long as it runs. So a delete
/// file that no snapshot needs is first named in a note, and goes once the note is old enough.
class RetiredDeletes {
 public:
  RetiredDeletes(const ViewFolder& folder, int64_t grace_ms)
      : folder_(folder),
        note_(grace_ms > 0 ? folder.fs().Stat(folder.RetiredPath()) : std::nullopt),
        waits_(grace_ms > 0),
        is_due_(!IsYoungerThan(note_, grace_ms)) {}

  bool is_due() const { return is_due_; }

  /// Takes all the delete files that no snapshot needs.
  void Replace(const std::vector<std::string_view>& names) const {
    FileSystem& fs = folder_.fs();
    const std::string text = note_ ? fs.ReadIfExists(note_->path).value_or("") : "";
    const std::set<std::string_view> noted(std::from_range, Split(text, '\n'));
    std::vector<std::string_view> waiting;
    for (const std::string_view name : names) {
      if (waits_ && !noted.contains(name)) {
        waiting.push_back(name);
      } else {
        fs.Delete(io::Join(folder_.path(), name));
      }
    }
    if (!waiting.empty()) {
      fs.Put(folder_.RetiredPath(), fmt::format("{}", fmt::join(waiting, "\n")));
    } else if (note_) {
      fs.Delete(note_->path);
    }
  }

 private:
  const ViewFolder& folder_;
  std::optional<FileInfo> note_;
  bool waits_;
  bool is_due_;
};

/// A file is listed by an unbroken run of snapshots. So one that was made before the oldest
/// snapshot still wanted, and that this snapshot does not list, is listed by no later one.
void DeleteUnlisted(const ViewFolder& folder, const Listing& listing,
                    const iceberg::TableMetadata& newest, const iceberg::TableMetadata& oldest,
                    int64_t grace_ms) {
  const Snapshots history = History(newest);
  const iceberg::Snapshot& history_start = history.front();
  const iceberg::Snapshot& oldest_head = *oldest.CurrentSnapshot();
  const int64_t floor = std::min(history_start.sequence_number, oldest_head.sequence_number);
  const bool java_is_past = IsStamped(oldest_head) && IsStamped(history_start);

  const RetiredDeletes retired(folder, grace_ms);
  std::vector<std::string_view> delete_files;
  std::set<std::string> listed;
  for (const std::string& name : listing.files) {
    if (!retired.is_due() && IsDeleteFile(name)) continue;
    const std::optional<int64_t> made_by = GenerationOf(name);
    if (made_by ? *made_by >= floor : !(java_is_past && IsNamedByJava(name))) continue;
    if (listed.empty()) {
      AddFileNames(folder.fs(), {newest.snapshots.data(), &history_start + 1}, listed,
                   retired.is_due());
      AddFileNames(folder.fs(), {&oldest_head, 1}, listed, retired.is_due());
    }
    if (listed.contains(name)) continue;
    if (IsDeleteFile(name)) {
      delete_files.push_back(name);
    } else if (made_by || IsOlderJavaFile(folder, name, oldest_head.timestamp_ms)) {
      folder.fs().Delete(io::Join(folder.path(), name));
    }
  }
  if (retired.is_due()) retired.Replace(delete_files);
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
  const size_t old = CountOldVersions(folder, versions, options);
  if (options.delete_old_versions) {
    for (const int64_t version : versions.first(old))
      folder.fs().Delete(folder.VersionPath(version));
  }
  const std::optional<iceberg::TableMetadata> oldest = ReadUnlessDamaged(folder, versions[old]);
  if (oldest && oldest->CurrentSnapshot() != nullptr) {
    DeleteUnlisted(folder, listing, newest, *oldest, options.grace_ms);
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
  AddFileNames(folder.fs(), newest.snapshots, listed, /*with_delete_files=*/true);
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
