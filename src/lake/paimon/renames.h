#pragma once

// Java Paimon creates a snapshot or a schema by writing `.<name>.<uuid>.tmp` beside it and renaming
// that. On S3 a rename is a look at the name, a copy and a delete, so it overwrites a file that was
// created between the look and the copy. The temporary file is there for all of that time. So once
// a file exists and no such temporary file does, Java will not overwrite it.

#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"

namespace lakepact::paimon {

/// Whether the table is on a store where Java's renames can overwrite a file.
bool RenamesOverwrite(const Store& store);

/// Waits for renames onto `path`, which exists, but at most 30 s, since their writer may be dead.
/// Returns the temporary files of those that have stalled.
std::vector<FileInfo> AwaitRenames(const Store& store, const std::string& path);

/// Waits likewise, and says whether another commit has taken the place of `snapshot`. Always false
/// unless `RenamesOverwrite`. If our snapshot stands, it deletes the temporary file of a stalled
/// rename, whose copy then fails as it would have under a condition.
bool IsOverwritten(const Store& store, const Snapshot& snapshot);

/// Whether `other` may have raced with the commit that wrote `file` afterwards. A snapshot that
/// follows a deliberate rollback is made later.
bool MayHaveRaced(const Snapshot& other, const FileInfo& file);

/// Whether the snapshot's manifests add or delete the data file whose `FirstName` is `name`.
bool NamesFile(const Store& store, const Snapshot& snapshot, std::string_view name);

}  // namespace lakepact::paimon
