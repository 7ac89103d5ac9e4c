#include "lake/paimon/renames.h"

#include <fmt/format.h>
#include <algorithm>
#include <chrono>
#include <thread>

#include "lake/paimon/masking.h"
#include "support/base/ids.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

constexpr int64_t kLongestRenameMillis = 30'000;
// Between Java's clock and the store's.
constexpr int64_t kClockSkewMillis = 60'000;

}  // namespace

bool RenamesOverwrite(const Store& store) {
  return io::RemoteScheme(store.root()).starts_with("s3");
}

std::vector<FileInfo> AwaitRenames(const Store& store, const std::string& path) {
  const std::string start = fmt::format(".{}.", io::BaseName(path));
  const int64_t began = NowMillis();
  const auto is_live = [&](const FileInfo& temporary) {
    return NowMillis() - std::min(temporary.modified_ms, began) < kLongestRenameMillis;
  };
  while (true) {
    std::vector<FileInfo> files = store.fs().ListStartingWith(io::Parent(path), start);
    std::erase_if(files, [](const FileInfo& file) { return !file.path.ends_with(".tmp"); });
    if (std::ranges::none_of(files, is_live)) return files;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

bool IsOverwritten(const Store& store, const Snapshot& snapshot) {
  if (!RenamesOverwrite(store)) return false;
  const auto is_replaced = [&] {
    const std::optional<Snapshot> stored = store.FindSnapshot(snapshot.id);
    return stored && CommitIdentity(*stored) != CommitIdentity(snapshot);
  };
  const std::vector<FileInfo> stalled = AwaitRenames(store, store.SnapshotPath(snapshot.id));
  if (is_replaced()) return true;
  if (stalled.empty() || !IsOurs(snapshot)) return false;
  for (const FileInfo& temporary : stalled) io::TryDelete(store.fs(), temporary.path);
  return is_replaced();
}

bool MayHaveRaced(const Snapshot& other, const FileInfo& file) {
  return other.time_millis <= file.modified_ms + kClockSkewMillis;
}

bool NamesFile(const Store& store, const Snapshot& snapshot, std::string_view name) {
  return std::ranges::any_of(
      store.ReadEntries(store.ReadAllManifests(snapshot)),
      [&](const ManifestEntry& entry) { return FirstName(entry.file.file_name) == name; });
}

}  // namespace lakepact::paimon
