#include "lake/paimon/table/lost_runs.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/renames.h"
#include "lake/paimon/table/run_record.h"

namespace lakepact::table {
namespace {

// How many of the newest run records are searched for a loss. A loss stops later runs, so only runs
// that raced with it can have been recorded after it.
constexpr size_t kLastRuns = 8;
// Reading more snapshots than this would cost more than reading those runs' records.
constexpr int kLastSnapshots = 3;

bool RacedWith(const paimon::Store& store, const paimon::Snapshot& other, const RunRecord& record) {
  const std::optional<FileInfo> file = store.fs().Stat(RecordPath(store, record.committed.run.id));
  return file && paimon::MayHaveRaced(other, *file);
}

// `other` lies where the run's snapshot did.
bool WasBuiltOn(const paimon::Store& store, const paimon::Snapshot& other,
                const RunRecord& record) {
  const std::optional<paimon::Snapshot> next = store.FindSnapshot(other.id + 1);
  if (!next) return false;
  const auto parent = paimon::FindOption(next->properties, paimon::kParentProperty);
  if (parent) return *parent != paimon::CommitIdentity(other);
  return paimon::NamesFile(store, *next, record.data_file);
}

// Every run checks for a loss, so there can be a new one only if another program has committed
// since the last run.
bool MayHaveNewLoss(const paimon::Store& store) {
  std::optional<paimon::Snapshot> each = store.LatestSnapshot();
  for (int count = 1; each; each = store.FindSnapshot(each->id - 1), ++count) {
    if (!paimon::IsOurs(*each)) return true;
    if (each->properties.contains(kRunIdProperty)) return false;
    if (count == kLastSnapshots) return true;
  }
  return false;
}

std::vector<RunRecord> FindLostRuns(const paimon::Store& store) {
  if (!paimon::RenamesOverwrite(store) || !MayHaveNewLoss(store)) return {};
  std::vector<RunRecord> records = RunLog(store).Newest(kLastRuns);
  std::erase_if(records, [&](const RunRecord& each) { return FateOf(store, each) != Fate::kLost; });
  return records;
}

bool Redoes(const RunIdentity& run, const CommittedRun& lost) {
  if (!run.fingerprint.empty() && run.fingerprint == lost.run.fingerprint) return true;
  return run.guard && run.guard->Covers(lost);
}

}  // namespace

Fate FateOf(const paimon::Store& store, const RunRecord& record) {
  if (!paimon::RenamesOverwrite(store)) return Fate::kNotOverwritten;
  const std::optional<paimon::Snapshot> stored = store.FindSnapshot(record.committed.snapshot_id);
  if (!stored || paimon::IsOurs(*stored) || !RacedWith(store, *stored, record)) {
    return Fate::kNotOverwritten;
  }
  return WasBuiltOn(store, *stored, record) ? Fate::kBuiltOn : Fate::kLost;
}

Diagnostic DescribeLoss(const paimon::Store& store, const RunRecord& lost) {
  const CommittedRun& run = lost.committed;
  return {.code = codes::kCommitOverwritten,
          .message = fmt::format("another writer, such as Java Paimon, has overwritten snapshot {} "
                                 "of {}, so the table lacks the rows of the run \"{}\"",
                                 run.snapshot_id, store.root(), run.run.id),
          .hint =
              "repeat that run with the same input, or go on without its rows after `lakepact "
              "table repair --forget-inputs`; on S3, let Java Paimon and lakepact take turns"};
}

std::vector<RunRecord> RequireLostRunsRedone(const paimon::Store& store, const RunIdentity& run) {
  paimon::ReadReceipts(store).RequireNoLoss();
  std::vector<RunRecord> records = FindLostRuns(store);
  for (const RunRecord& lost : records) {
    if (!Redoes(run, lost.committed)) throw Error(DescribeLoss(store, lost));
  }
  return records;
}

void RequireNoLostRun(const paimon::Store& store) {
  paimon::ReadReceipts(store).RequireNoLoss();
  const std::vector<RunRecord> lost = FindLostRuns(store);
  if (!lost.empty()) throw Error(DescribeLoss(store, lost.front()));
}

}  // namespace lakepact::table
