#include "lake/paimon/hold.h"

#include <fmt/format.h>

#include <algorithm>

#include "lakepact/diagnostic.h"
#include "support/base/ids.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::paimon {
namespace {

constexpr std::string_view kBarrierUser = "lakepact-hold";

// Nullopt also if it is damaged, which must not keep a table from being dropped.
std::optional<Snapshot> FindSoundSnapshot(const Store& store, int64_t id) {
  try {
    return store.FindSnapshot(id);
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt && error.code() != codes::kUnsupported) throw;
    return std::nullopt;
  }
}

// A writer looks at the schema just before it creates its snapshot. One that looked before the hold
// began would still commit, so this takes the id that it is about to use. The barrier repeats the
// newest snapshot, which other engines therefore go on reading.
void RaiseBarrier(const Store& store) {
  while (true) {
    const int64_t latest = store.LatestSnapshotId().value_or(0);
    Snapshot barrier = FindSoundSnapshot(store, latest).value_or(Snapshot());
    if (barrier.commit_user == kBarrierUser) return;
    barrier.id = latest + 1;
    barrier.commit_user = kBarrierUser;
    barrier.commit_kind = CommitKind::kCompact;
    barrier.properties.clear();
    barrier.uuid.reset();
    if (store.fs().PutIfAbsent(store.SnapshotPath(barrier.id), SerializeSnapshot(barrier))) return;
  }
}

}  // namespace

std::string HolderOf(const TableSchema& schema) {
  return FindOption(schema.options, kHoldOption).value_or("");
}

void RefuseIfHeld(const TableSchema& schema) {
  const std::string command = HolderOf(schema);
  if (command.empty()) return;
  throw Error(codes::kConflict, fmt::format("`{}` has begun and is not finished", command),
              "wait for it to end; if it was interrupted, repeat it with the same flags");
}

TableSchema Hold(const Store& store, const std::string& command) {
  while (true) {
    std::optional<TableSchema> schema = store.LatestSchema();
    if (!schema) throw Error(codes::kNotFound, fmt::format("{} has been dropped", store.root()));
    if (HolderOf(*schema) != command) {
      RefuseIfHeld(*schema);
      ++schema->id;
      schema->time_millis = std::max(NowMillis(), schema->time_millis.value_or(0));
      schema->options[kHoldOption] = command;
      if (!store.fs().PutIfAbsent(store.SchemaPath(schema->id), SerializeSchema(*schema))) continue;
    }
    RaiseBarrier(store);
    return *std::move(schema);
  }
}

void Release(const Store& store, TableSchema schema) {
  const std::optional<Snapshot> latest = store.LatestSnapshot();
  if (latest && latest->commit_user == kBarrierUser) {
    store.fs().Delete(store.SnapshotPath(latest->id));
  }
  io::SyncFolder(io::Join(store.root(), "snapshot"));
  schema.options.erase(kHoldOption);
  store.fs().Put(store.SchemaPath(schema.id), SerializeSchema(schema));
}

}  // namespace lakepact::paimon
