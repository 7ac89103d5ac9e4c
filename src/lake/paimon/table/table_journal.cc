#include "lake/paimon/table/table_journal.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "lake/journal/checkpoint_files.h"
#include "lake/paimon/renames.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/run_record.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

// A checkpoint is stored again once it lags by this many commits.
constexpr int64_t kCheckpointLag = 8;
// A checkpoint that lags by more runs than this is no longer being read, so an expiry does not
// carry it forward.
constexpr int64_t kMostCarriedRuns = 64;

CheckpointFiles CheckpointsOf(const paimon::Store& store) {
  return {store.fs(), io::Join(store.root(), "lakepact/checkpoints")};
}

// Java rolls back by deleting snapshots, and then uses their ids again.
bool WasErased(const paimon::Store& store, const RunRecord& record, int64_t earliest) {
  if (record.committed.snapshot_id < earliest) return false;
  if (const auto snapshot = store.FindSnapshot(record.committed.snapshot_id)) {
    return snapshot->commit_user != record.commit_user && FateOf(store, record) != Fate::kBuiltOn;
  }
  return record.committed.snapshot_id > store.LatestSnapshotId().value_or(0);
}

// The snapshot that a rollback restored; nullopt for the record of a run.
std::optional<int64_t> RestoredBy(const RunRecord& record) {
  return paimon::FindOption(record.committed.run.properties, kRollbackProperty)
      .and_then([](const std::string& id) { return ParseInt64(id); });
}

CommittedRun JournalledRun(RunRecord record) {
  if (record.committed.run.id == IdOfUnnamedCommit(record.commit_user)) {
    record.committed.run.id.clear();
  }
  return std::move(record.committed);
}

// For a snapshot that has no run id.
std::optional<CommittedRun> UnnamedRunOf(const paimon::Snapshot& snapshot) {
  if (!snapshot.properties.contains(kDecimalProperty)) return std::nullopt;
  return CommittedRun{.snapshot_id = snapshot.id, .run = {.properties = snapshot.properties}};
}

// Nullopt unless the run's record is that of this very snapshot.
std::optional<CommittedRun> RecordedRunOf(const paimon::Store& store,
                                          const paimon::Snapshot& snapshot, const std::string& id) {
  std::optional<RunRecord> record = ReadRecord(store.fs(), RecordPath(store, id));
  std::optional<CommittedRun> run =
      record ? std::optional(std::move(record->committed)) : RunLog(store).Find(id);
  return run && run->snapshot_id == snapshot.id ? std::move(run) : std::nullopt;
}

// Moves `checkpoint` on to the snapshot `last`, and adds the runs on the way. False if only all the
// records can tell them: after an expiry or a rollback, or where Java may have overwritten a run.
bool FollowSnapshots(const paimon::Store& store, int64_t last, StoredCheckpoint& checkpoint) {
  while (checkpoint.commit < last) {
    const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(++checkpoint.commit);
    if (!snapshot || snapshot->properties.contains(kRollbackProperty) ||
        (paimon::RenamesOverwrite(store) && !paimon::IsOurs(*snapshot))) {
      return false;
    }
    const std::string previous = std::exchange(checkpoint.identity, CommitIdentity(*snapshot));
    const auto parent = paimon::FindOption(snapshot->properties, paimon::kParentProperty);
    if (parent && !previous.empty() && *parent != previous) return false;
    const auto id = paimon::FindOption(snapshot->properties, kRunIdProperty);
    std::optional<CommittedRun> run =
        id ? RecordedRunOf(store, *snapshot, *id) : UnnamedRunOf(*snapshot);
    if (id && !run) return false;
    if (run) checkpoint.runs.push_back(*std::move(run));
  }
  return true;
}

bool BelongsToItsSnapshot(const paimon::Store& store, const StoredCheckpoint& checkpoint) {
  const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(checkpoint.commit);
  return snapshot && CommitIdentity(*snapshot) == checkpoint.identity;
}

// Earlier versions left no record of a commit without a run id.
void AddUnrecordedCommit(const paimon::Store& store, int64_t last_recorded, Recollection& past) {
  for (int64_t id = past.commit; id > last_recorded; --id) {
    const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(id);
    if (!snapshot) return;
    if (std::optional<CommittedRun> run = UnnamedRunOf(*snapshot)) {
      return past.runs.push_back(*std::move(run));
    }
  }
}

Recollection RecallFromRecords(const paimon::Store& store, int64_t latest) {
  Recollection past{.commit = latest};
  std::vector<RunRecord> records = RunLog(store).All(RunLog::Notes::kLeaveOut);
  const int64_t earliest = store.EarliestSnapshotId().value_or(0);
  // Going back in time, a rollback hides what lies between it and the snapshot that it restored.
  int64_t visible = latest;
  int64_t last_recorded = 0;
  for (RunRecord& record : std::views::reverse(records)) {
    const int64_t id = record.committed.snapshot_id;
    const bool is_erased = WasErased(store, record, earliest);
    // It has committed while the records were being read.
    if (id > latest && !is_erased) continue;
    const bool stands = id <= visible && !is_erased;
    if (stands) last_recorded = std::max(last_recorded, id);
    // A lost run is not counted, so that its repeat derives the same run id. The quarantine
    // recognises its rows by that id.
    const bool is_lost = is_erased && FateOf(store, record) == Fate::kLost;
    const std::optional<int64_t> restored = RestoredBy(record);
    CommittedRun run = JournalledRun(std::move(record));
    if (!is_lost && !run.run.id.empty()) ++past.recorded;
    if (!restored) {
      (stands ? past.runs : past.undone).push_back(std::move(run));
    } else if (stands) {
      visible = *restored;
    }
  }
  std::ranges::reverse(past.runs);
  std::ranges::reverse(past.undone);
  AddUnrecordedCommit(store, last_recorded, past);
  return past;
}

Recollection RecallFromCheckpoint(StoredCheckpoint checkpoint) {
  const auto has_id = [](const CommittedRun& each) { return !each.run.id.empty(); };
  const int64_t recorded = std::ranges::count_if(checkpoint.runs, has_id);
  return {.commit = checkpoint.commit,
          .checkpoint = std::move(checkpoint.state),
          .runs = std::move(checkpoint.runs),
          .recorded = recorded};
}

class TableJournal final : public Journal {
 public:
  explicit TableJournal(paimon::Store store) : store_(std::move(store)) {}

  Recollection Recall(std::string_view name) const override {
    const CheckpointFiles files = CheckpointsOf(store_);
    // In this order, so that the checkpoint is not the newer of the two.
    std::optional<StoredCheckpoint> stored = files.Read(name);
    const std::optional<paimon::Snapshot> latest = store_.LatestSnapshot();
    if (!latest) return {};
    int64_t lag = latest->id;
    Recollection past;
    const int64_t stored_lag = stored ? lag - stored->commit + std::ssize(stored->runs) : 0;
    if (stored && BelongsToItsSnapshot(store_, *stored) &&
        FollowSnapshots(store_, latest->id, *stored) && stored->commit == latest->id) {
      past = RecallFromCheckpoint(*std::move(stored));
      lag = stored_lag;
    } else {
      past = RecallFromRecords(store_, latest->id);
    }
    past.files = std::make_shared<CheckpointFiles>(files);
    if (lag < kCheckpointLag) return past;
    past.keep = [files, id = latest->id, identity = CommitIdentity(*latest)](std::string_view as,
                                                                             std::string state) {
      files.Write(as, {.commit = id, .identity = identity, .state = std::move(state)});
    };
    return past;
  }

  LaterCommits After(int64_t commit) const override {
    StoredCheckpoint since{.commit = commit};
    if (FollowSnapshots(store_, store_.LatestSnapshotId().value_or(0), since)) {
      return {.runs = std::move(since.runs)};
    }
    LaterCommits later;
    const int64_t earliest = store_.EarliestSnapshotId().value_or(0);
    for (RunRecord& record : RunLog(store_).All(RunLog::Notes::kLeaveOut)) {
      if (record.committed.snapshot_id <= commit || WasErased(store_, record, earliest)) continue;
      if (RestoredBy(record)) {
        later.has_rollback = true;
      } else {
        later.runs.push_back(JournalledRun(std::move(record)));
      }
    }
    return later;
  }

  std::optional<CommittedRun> Find(const std::string& id) const override {
    return RunLog(store_).Find(id);
  }

 private:
  paimon::Store store_;
};

}  // namespace

std::unique_ptr<Journal> OpenTableJournal(paimon::Store store) {
  return std::make_unique<TableJournal>(std::move(store));
}

void CarryCheckpoints(const paimon::Store& store, int64_t first_kept) {
  io::BestEffort([&] {
    const CheckpointFiles files = CheckpointsOf(store);
    for (const std::string& name : files.Names()) {
      std::optional<StoredCheckpoint> stored = files.Read(name);
      if (stored && stored->commit < first_kept && BelongsToItsSnapshot(store, *stored) &&
          FollowSnapshots(store, first_kept, *stored) &&
          std::ssize(stored->runs) <= kMostCarriedRuns) {
        files.Write(name, *stored);
      }
    }
  });
}

void DiscardCheckpoints(const paimon::Store& store, bool has_edited) {
  CheckpointsOf(store).Discard(has_edited);
}

}  // namespace lakepact::table
