#include "lake/paimon/renames.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <thread>

#include "lake/paimon/masking.h"
#include "support/base/ids.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

constexpr int64_t kLongestRenameMillis = 30'000;

}  // namespace

bool RenamesOverwrite(const Store& store) {
  return io::RemoteScheme(store.root()).starts_with("s3");
}

void AwaitRenames(const Store& store, const std::string& path) {
  const std::string start = fmt::format(".{}.", io::BaseName(path));
  const int64_t began = NowMillis();
  const auto is_live = [&](const FileInfo& temporary) {
    return temporary.path.ends_with(".tmp") &&
           NowMillis() - std::min(temporary.modified_ms, began) < kLongestRenameMillis;
  };
  while (std::ranges::any_of(store.fs().ListStartingWith(io::Parent(path), start), is_live)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

bool IsOverwritten(const Store& store, const Snapshot& snapshot) {
  if (!RenamesOverwrite(store)) return false;
  AwaitRenames(store, store.SnapshotPath(snapshot.id));
  const std::optional<Snapshot> stored = store.FindSnapshot(snapshot.id);
  return stored && CommitIdentity(*stored) != CommitIdentity(snapshot);
}

bool NamesFile(const Store& store, const Snapshot& snapshot, std::string_view name) {
  return std::ranges::any_of(
      store.ReadEntries(store.ReadAllManifests(snapshot)),
      [&](const ManifestEntry& entry) { return FirstName(entry.file.file_name) == name; });
}

}  // namespace lakepact::paimon
