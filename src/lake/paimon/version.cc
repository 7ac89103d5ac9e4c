#include "lake/paimon/version.h"

#include <fmt/format.h>
#include <utility>

#include "lake/paimon/tags.h"
#include "lakepact/diagnostic.h"
#include "support/base/calendar.h"

namespace lakepact::paimon {
namespace {

std::string FormatMillis(int64_t millis) { return FormatTimestamp(millis * 1000) + "Z"; }

[[noreturn]] void ThrowMissing(const Store& store, std::string_view what) {
  const std::optional<int64_t> first = store.EarliestSnapshotId();
  const std::optional<Snapshot> oldest = first ? store.FindSnapshot(*first) : std::nullopt;
  throw Error(codes::kNotFound, fmt::format("the table has no snapshot {}", what),
              oldest ? fmt::format("it has the snapshots {} to {}, the first from {}", oldest->id,
                                   store.LatestSnapshotId().value_or(oldest->id),
                                   FormatMillis(oldest->time_millis))
                     : "nothing has been committed to it");
}

Snapshot SnapshotById(const Store& store, int64_t id) {
  if (std::optional<Snapshot> snapshot = store.FindSnapshot(id)) return *std::move(snapshot);
  for (Tag& tag : ListTags(store)) {
    if (tag.snapshot.id == id) return std::move(tag.snapshot);
  }
  ThrowMissing(store, fmt::to_string(id));
}

// Finds the snapshot that was current at `millis` among those that a purge has kept as tags. The
// next snapshot must be known too, to show how long it stayed current.
std::optional<Snapshot> KeptAsOf(const Store& store, int64_t millis) {
  std::optional<Snapshot> found;
  for (Tag& tag : ListTags(store)) {
    if (IsKeptSnapshot(tag.name) && tag.snapshot.time_millis <= millis &&
        (!found || tag.snapshot.id > found->id)) {
      found = std::move(tag.snapshot);
    }
  }
  if (!found) return std::nullopt;
  const int64_t next = found->id + 1;
  const bool is_known = found->time_millis == millis || store.FindSnapshot(next) ||
                        FindTag(store, KeptSnapshotTag(next));
  return is_known ? found : std::nullopt;
}

Snapshot SnapshotAsOf(const Store& store, int64_t millis) {
  std::optional<Snapshot> found;
  int64_t low = store.EarliestSnapshotId().value_or(1);
  int64_t high = store.LatestSnapshotId().value_or(0);
  while (low <= high) {
    const int64_t middle = low + (high - low) / 2;
    std::optional<Snapshot> snapshot = store.FindSnapshot(middle);
    if (snapshot && snapshot->time_millis > millis) {
      high = middle - 1;
    } else {
      low = middle + 1;
      found = std::move(snapshot);  // If it has expired meanwhile, so have those before it.
    }
  }
  if (!found) found = KeptAsOf(store, millis);
  if (!found) ThrowMissing(store, "as old as that");
  return *std::move(found);
}

}  // namespace

std::optional<Snapshot> FindVersion(const Store& store, const Version& version) {
  if (version.snapshot_id) return SnapshotById(store, *version.snapshot_id);
  if (version.tag) return ReadTag(store, *version.tag);
  if (version.as_of_millis) return SnapshotAsOf(store, *version.as_of_millis);
  return store.LatestSnapshot();
}

}  // namespace lakepact::paimon
