#include "lake/paimon/upkeep/needs.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/masking.h"
#include "lake/paimon/table/relocations.h"
#include "lake/paimon/tags.h"
#include "lake/paimon/upkeep/deleted_partitions.h"
#include "lake/views/retention.h"
#include "support/base/calendar.h"
#include "support/base/ids.h"

namespace lakepact::upkeep {
namespace {

constexpr const char* kReleaseHint =
    "run it; if it is gone for good, pass its name to: lakepact table maintain TABLE --release";

}  // namespace

Diagnostic DescribeHeld(int64_t id, std::string_view reason, std::string hint) {
  return {.code = codes::kSnapshotHeld,
          .severity = Severity::kWarning,
          .message = fmt::format("snapshot {} and later ones stay: {}", id, reason),
          .hint = std::move(hint)};
}

Needs::Needs(const paimon::Store& store, const paimon::TableSchema& schema)
    : store_(store),
      schema_(schema),
      consumer_(SlowestConsumer(store)),
      view_(publish::OldestNeededSnapshot(store.fs(), store.root())),
      holds_(table::ListHolds(store)) {
  for (const table::ReaderHold& hold : holds_) held_files_.insert_range(hold.files);
  if (held_files_.empty()) return;
  // In a copy, a hold names the original's file, whose rows lie in others here.
  for (const auto& [name, relocation] : table::ReadRelocations(store)) {
    if (held_files_.contains(name)) held_files_.insert_range(relocation.files);
  }
}

std::optional<Diagnostic> Needs::FindObstacle(const paimon::Snapshot& next) const {
  const int64_t id = next.id - 1;
  if (consumer_ && id >= consumer_->next_snapshot) {
    return DescribeHeld(id,
                        fmt::format("the consumer \"{}\" has yet to read them", consumer_->name),
                        "let it catch up, or delete it");
  }
  if (view_ && id >= *view_) {
    return DescribeHeld(id, "the Iceberg view is behind",
                        "catch it up with: lakepact table publish");
  }
  // A key table's rows keep their sequence numbers, whoever compacts them.
  if (!schema_.primary_keys.empty() || paimon::IsOurs(next) ||
      next.commit_kind != paimon::CommitKind::kCompact) {
    return std::nullopt;
  }
  const auto behind =
      std::ranges::find_if(holds_, [&](const table::ReaderHold& hold) { return hold.since <= id; });
  if (behind == holds_.end()) return std::nullopt;
  return DescribeHeld(id,
                      fmt::format("a {} of {} needs the files that another engine has compacted",
                                  NameOf(behind->kind), behind->reader),
                      kReleaseHint);
}

bool Needs::IsHeld(int64_t snapshot_id) const {
  return std::ranges::any_of(
      holds_, [&](const table::ReaderHold& hold) { return hold.snapshots.contains(snapshot_id); });
}

void Needs::Preserve(std::span<const Root> history) const {
  for (const Root& root : history.first(history.size() - 1)) {
    if (IsHeld(root.snapshot.id)) KeepAsTag(root.snapshot);
    NoteDeletedPartitions(store_, schema_, root.snapshot);
  }
  table::ForgetSparedFiles(store_, held_files_);
  if (held_files_.empty()) return;
  for (const Root& root : history.subspan(1)) {
    for (const paimon::ManifestEntry& entry : store_.DeltaEntries(root.snapshot)) {
      if (entry.kind == paimon::FileKind::kDelete &&
          held_files_.contains(paimon::FirstName(entry.file.file_name))) {
        table::NoteSparedFile(store_, entry.file);
      }
    }
  }
}

// Whoever removes a snapshot reads the tags afterwards, and so may have missed this one.
void Needs::KeepAsTag(const paimon::Snapshot& snapshot) const {
  const std::string name = paimon::KeptSnapshotTag(snapshot.id);
  const auto require_snapshot = [&](bool is_tagged) {
    if (store_.FindSnapshot(snapshot.id)) return;
    if (is_tagged) paimon::DeleteTag(store_, name);
    throw Error(codes::kNotFound, fmt::format("snapshot {} has just expired", snapshot.id));
  };
  require_snapshot(/*is_tagged=*/false);
  if (paimon::CreateTag(store_, name, snapshot)) require_snapshot(/*is_tagged=*/true);
}

void Needs::WarnOfAbandoned(int64_t millis, Diagnostics& findings) const {
  for (const table::ReaderHold& hold : holds_) {
    if (hold.kind != table::HoldKind::kLoad || hold.snapshots.empty() ||
        NowMillis() - hold.time_millis < millis) {
      continue;
    }
    const int64_t id = *hold.snapshots.begin();
    if (!paimon::FindTag(store_, paimon::KeptSnapshotTag(id))) continue;
    findings.Add({.code = codes::kSnapshotHeld,
                  .severity = Severity::kWarning,
                  .message = fmt::format("the files of snapshot {} of {} stay for {}, which last "
                                         "loaded from it at {}Z",
                                         id, store_.root(), hold.reader,
                                         FormatTimestamp(hold.time_millis * 1000)),
                  .hint = kReleaseHint});
  }
}

}  // namespace lakepact::upkeep
