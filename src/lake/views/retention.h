#pragma once

// Keeps a table's expiry and its views in step. To expire or purge: `Publish`, lower the
// first kept snapshot to `OldestNeededSnapshot`, call `ExpireView`, and only then delete Paimon's
// files. A view then names no data file but those of the kept snapshots and of tags.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "lake/views/view.h"
#include "lakepact/file_system.h"

namespace lakepact::publish {

/// The Paimon tag that `Publish` keeps on the snapshot that an exact view shows, so that Java's
/// expiry spares its files. Users may not create, delete or list it.
inline constexpr std::string_view kPinTag = "lakepact-iceberg-view";

/// The property of a tag whose manifests a purge has written again, without the files that had
/// left the table. The view then makes that tag's snapshot again too.
inline constexpr const char* kCleanedProperty = "lakepact.cleaned";

/// The oldest Paimon snapshot that a view shows: it and all later ones must stay. 0 if a view is
/// yet to be made, and nullopt if the table has no view.
std::optional<int64_t> OldestNeededSnapshot(FileSystem& fs, const std::string& table_path);

/// The bare names of the data files in any snapshot of any view.
std::set<std::string> DataFilesInView(FileSystem& fs, const std::string& table_path);

/// `View::SnapshotsWithEmptiedPartitions`, of all views.
std::set<int64_t> SnapshotsWithEmptiedPartitions(FileSystem& fs, const std::string& table_path,
                                                 const FileFilter& counts);

/// Publishes, then drops the views' untagged snapshots below `first_kept`. Deletes the earlier
/// versions that list a dropped snapshot, and every file of a view that only those needed, so no
/// column bound of a dropped data file is left. Throws as `Publish` does. Safe to repeat.
void ExpireView(FileSystem& fs, const std::string& table_path, int64_t first_kept);

/// As `ExpireView`, but the views' own files go as after any commit, once running readers have had
/// their time. It reads no more than a publication does.
void DropFromViews(FileSystem& fs, const std::string& table_path, int64_t first_kept);

}  // namespace lakepact::publish
