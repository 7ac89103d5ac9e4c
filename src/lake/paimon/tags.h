#pragma once

// A tag is a named copy of a snapshot, and keeps that snapshot's files from expiry. All these throw
// Error with kIo or kCorrupt, and with kInvalidArgument for a name that cannot be a tag's.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"

namespace lakepact::paimon {

struct Tag {
  std::string name;
  Snapshot snapshot;
};

/// The tag by which a purge keeps a snapshot that lies before one which it has to remove. Expiry
/// treats it as that snapshot.
std::string KeptSnapshotTag(int64_t id);
bool IsKeptSnapshot(std::string_view tag);

std::string TagPath(const Store& store, std::string_view name);

std::optional<Snapshot> FindTag(const Store& store, std::string_view name);

/// Throws Error with kNotFound, and a hint that lists the tags, if there is none of that name.
Snapshot ReadTag(const Store& store, std::string_view name);

/// In the order of their names.
std::vector<Tag> ListTags(const Store& store);

/// Returns false if the name is taken.
[[nodiscard]] bool CreateTag(const Store& store, std::string_view name, const Snapshot& snapshot);

/// Creates the tag or moves it, atomically.
void ReplaceTag(const Store& store, std::string_view name, const Snapshot& snapshot);

/// Removes the tag's own file, and none of those that it kept. A missing tag is no error.
void DeleteTag(const Store& store, std::string_view name);

}  // namespace lakepact::paimon
