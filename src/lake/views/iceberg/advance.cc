#include "lake/views/iceberg/advance.h"

#include <algorithm>
#include <utility>

#include "lake/views/iceberg/cleanup.h"
#include "lake/views/iceberg/readers.h"
#include "lake/views/iceberg/refs.h"
#include "lake/views/iceberg/snapshot_writer.h"
#include "lake/views/retention.h"
#include "lakepact/diagnostic.h"
#include "support/base/ids.h"

namespace lakepact::publish {
namespace {

/// The error is about one snapshot's files, so another snapshot may do without them.
bool IsUnreadable(const Error& error) {
  return error.code() == codes::kNotFound || error.code() == codes::kCorrupt ||
         error.code() == codes::kUnsupported;
}

class Attempt {
 public:
  Attempt(const Source& source, const Listing& listing, iceberg::TableMetadata view,
          const Goal& goal)
      : source_(source),
        listing_(listing),
        view_(std::move(view)),
        goal_(goal),
        exact_(source.options.exact) {}

  void Run(std::optional<int64_t> anchor) {
    const bool schema_changed = view_.current_schema_id != source_.schemas.current().schema_id();
    source_.schemas.Describe(view_);
    if (view_.format_version > 2) RecoverNextRowId();
    // Only a look at every live file tells whether one of them has an unreadable schema.
    const bool can_follow = source_.schemas.all_readable() || (anchor && !schema_changed);
    if (can_follow) {
      try {
        return anchor ? Extend(*anchor) : Begin();
      } catch (const Error& error) {
        if (!IsUnreadable(error)) throw;
        Discard();
        if (source_.folder.List().newest() > std::max(listing_.newest(), written_)) return;
      }
    }
    view_.snapshots.clear();
    AddSnapshots(goal_.snapshot_id);
  }

 private:
  /// Java Paimon's versions may lack it.
  void RecoverNextRowId() {
    int64_t next = view_.next_row_id.value_or(0);
    for (const iceberg::Snapshot& snapshot : view_.snapshots) {
      next = std::max(next, snapshot.first_row_id.value_or(0) + snapshot.added_rows.value_or(0));
    }
    view_.next_row_id = next;
  }

  /// A new or rebuilt view starts with the history that retention always keeps.
  void Begin() {
    const int64_t last = goal_.snapshot_id;
    AddSnapshots(
        std::min(last, std::max(goal_.first_kept, last - source_.options.min_snapshots + 1)));
  }

  void Extend(int64_t anchor) {
    std::erase_if(view_.snapshots, [&](const auto& each) { return each.snapshot_id > anchor; });
    AddSnapshots(anchor + 1);
  }

  /// A reader that holds a version looks only for the next. So under Java's numbering each snapshot
  /// needs its version, while an exact view takes one for all.
  void AddSnapshots(int64_t first) {
    for (int64_t id = first; id <= goal_.snapshot_id; ++id) {
      AddSnapshot(id);
      if (!exact_ && id < goal_.snapshot_id && !WriteVersion()) return;
    }
    for (const paimon::Tag& tag : goal_.tags) {
      if (paimon::IsKeptSnapshot(tag.name)) continue;
      if (tag.snapshot.properties.contains(kCleanedProperty)) DropUncleaned(tag.snapshot.id);
      AddTagged(tag.snapshot);
    }
    MarkTagsDone(view_, goal_.tags);
    if (WriteVersion() && !exact_) RetireAbandonedVersions();
  }

  void AddSnapshot(int64_t id) {
    const std::optional<paimon::Snapshot> commit = source_.store.FindSnapshot(id);
    if (!commit) throw Error(codes::kNotFound, source_.store.SnapshotPath(id) + " is missing");
    const int64_t sequence = exact_ ? std::max(id, view_.last_sequence_number + 1) : id;
    const iceberg::Snapshot* parent = view_.snapshots.empty() ? nullptr : &view_.snapshots.back();
    view_.snapshots.push_back(Write(*commit, parent, sequence, sequence));
    view_.last_sequence_number = sequence;
  }

  void DropUncleaned(int64_t id) {
    if (id == view_.snapshots.back().snapshot_id) return;
    std::erase_if(view_.snapshots, [&](const iceberg::Snapshot& snapshot) {
      return snapshot.snapshot_id == id && !snapshot.summary.contains(kCleanedProperty);
    });
  }

  /// A tagged commit that the history lacks gets a snapshot that stands alone.
  void AddTagged(const paimon::Snapshot& commit) {
    const auto next =
        std::ranges::lower_bound(view_.snapshots, commit.id, {}, &iceberg::Snapshot::snapshot_id);
    if (next == view_.snapshots.end() || next->snapshot_id == commit.id) return;
    try {
      iceberg::Snapshot snapshot =
          Write(commit, nullptr, commit.id, view_.last_sequence_number + 1);
      if (next->parent_snapshot_id == commit.id) next->parent_snapshot_id.reset();
      view_.snapshots.insert(next, std::move(snapshot));
    } catch (const Error& error) {
      // One bad tag must not hold back the table. `Verify` reports it.
      if (!IsUnreadable(error)) throw;
    }
  }

  iceberg::Snapshot Write(const paimon::Snapshot& commit, const iceberg::Snapshot* parent,
                          int64_t sequence, int64_t generation) {
    iceberg::Snapshot snapshot = WriteSnapshot(
        source_, commit, parent, {commit.id, sequence, generation, view_.next_row_id}, unlisted_);
    if (view_.next_row_id) *view_.next_row_id += snapshot.added_rows.value_or(0);
    return snapshot;
  }

  /// With Java's numbering a version is named after its snapshot. If the listing has that version
  /// already, it is out of date, and is replaced.
  bool WriteVersion() {
    const int64_t head = view_.snapshots.back().snapshot_id;
    const int64_t version = exact_ ? listing_.newest() + 1 : head;
    view_.current_snapshot_id = head;
    if (!exact_) view_.last_sequence_number = head;
    view_.last_updated_ms = std::max(NowMillis(), view_.snapshots.back().timestamp_ms);
    SetRefs(view_, goal_.tags, exact_);
    GuardFiles(view_);
    ExpireSnapshots(view_, source_.options, goal_.first_kept);
    const std::string path = source_.folder.VersionPath(version);
    if (version <= listing_.newest()) {
      source_.folder.fs().Put(path, view_.ToJson());
    } else if (!source_.folder.fs().PutIfAbsent(path, view_.ToJson())) {
      Discard();
      return false;
    }
    unlisted_.clear();
    written_ = version;
    return true;
  }

  void Discard() {
    for (const std::string& path : std::exchange(unlisted_, {})) source_.folder.fs().Delete(path);
  }

  /// After a rollback, or a drop, versions above the table's newest snapshot would hide it.
  void RetireAbandonedVersions() const {
    if (listing_.newest() <= goal_.snapshot_id) return;
    source_.folder.SetHint(goal_.snapshot_id);
    for (const int64_t version : listing_.versions) {
      if (version > goal_.snapshot_id && !source_.store.FindSnapshot(version)) {
        source_.folder.fs().Delete(source_.folder.VersionPath(version));
      }
    }
  }

  const Source& source_;
  const Listing& listing_;
  iceberg::TableMetadata view_;
  const Goal& goal_;
  bool exact_;
  /// Files that no version names yet.
  std::vector<std::string> unlisted_;
  int64_t written_ = 0;
};

}  // namespace

void Advance(const Source& source, const Listing& listing, iceberg::TableMetadata view,
             std::optional<int64_t> anchor, const Goal& goal) {
  Attempt(source, listing, std::move(view), goal).Run(anchor);
}

}  // namespace lakepact::publish
