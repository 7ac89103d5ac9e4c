#include "lake/paimon/table/run_repair.h"

#include <fmt/format.h>
#include <algorithm>
#include <span>
#include <utility>

#include "lake/journal/attempt_log.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/packed_runs.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/table_journal.h"
#include "schemas/paimon/json_file.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

// Adds the sound ones to `records`.
void ReadFolder(const paimon::Store& store, std::string_view name, std::vector<RunRecord>& records,
                std::vector<RecordFault>& faults) {
  const std::string folder = io::Join(store.root(), name);
  for (const std::string& file : store.fs().ListNames(folder)) {
    if (!file.ends_with(".json")) continue;
    const std::string path = io::Join(folder, file);
    try {
      if (auto record = ReadRecord(store.fs(), path)) records.push_back(*std::move(record));
    } catch (const Error& error) {
      if (error.code() != codes::kCorrupt) throw;
      faults.push_back({.problem = error.diagnostic(), .damaged_path = path});
    }
  }
}

// The snapshot has all but the run's outcome and, if that was large, its intake.
void Rebuild(const paimon::Snapshot& snapshot, RecordFault& fault) {
  auto properties = snapshot.properties;
  const auto id = properties.extract(kRunIdProperty);
  const auto fingerprint = properties.extract(kFingerprintProperty);
  const auto recorded = properties.extract(kRecordedProperty);
  fault.is_harmless = recorded || properties.contains(kRollbackProperty);
  if (recorded) {
    properties.merge(paimon::ReadJsonFile(
        recorded.mapped(), fmt::format("snapshot {}", snapshot.id),
        [](const Json& json) { return json.get<std::map<std::string, std::string>>(); }));
  }
  fault.rebuilt = {
      .committed = {.snapshot_id = snapshot.id,
                    .run = {.id = id ? id.mapped() : "rollback-" + snapshot.commit_user,
                            .fingerprint = fingerprint ? fingerprint.mapped() : "",
                            .properties = std::move(properties)}},
      .commit_user = snapshot.commit_user};
}

// A claim's name is `<digest of the run id>-<snapshot id>-<digest of the commit user>.json`. While
// that snapshot is there, or is yet to come, it tells all that the claim did.
bool IsNeedlessClaim(const paimon::Store& store, const std::string& path) {
  const auto parts = Split(io::BaseName(path), '-');
  const std::optional<int64_t> id = parts.size() == 3 ? ParseInt64(parts[1]) : std::nullopt;
  return id && *id >= store.EarliestSnapshotId().value_or(0);
}

// Only the archive of the runs keeps an input from being loaded twice.
void CheckArchives(const paimon::Store& store, std::vector<RecordFault>& faults) {
  const auto check = [&](const Archive& archive, bool guards_inputs) {
    std::optional<Archive::Damage> damage = archive.FindDamage();
    if (!damage) return;
    faults.push_back({.problem = std::move(damage->problem),
                      .damaged_path = archive.folder(),
                      .archive = archive,
                      .is_harmless = !guards_inputs || !damage->may_lose_entries});
  };
  check(ArchiveOfRuns(store), true);
  check(ArchiveOfCommits(store), false);
  check(AttemptLog(store.fs(), store.root()).archive(), false);
}

}  // namespace

std::vector<RecordFault> FindRecordFaults(const paimon::Store& store) {
  // In this order, as `RunLog` explains.
  const int64_t latest = store.LatestSnapshotId().value_or(0);
  std::vector<RunRecord> records;
  std::vector<RecordFault> faults;
  ReadFolder(store, kClaimsFolder, records, faults);
  for (RecordFault& fault : faults) fault.is_harmless = IsNeedlessClaim(store, fault.damaged_path);
  const size_t claims = records.size();
  ReadFolder(store, kRecordsFolder, records, faults);
  for (const RunRecord& record : std::span(records).subspan(claims)) {
    if (FateOf(store, record) != Fate::kLost) continue;
    faults.push_back({.problem = DescribeLoss(store, record),
                      .damaged_path = RecordPath(store, record.committed.run.id)});
  }
  for (paimon::Receipts::Loss& loss : paimon::ReadReceipts(store).losses) {
    faults.push_back({.problem = std::move(loss.problem), .damaged_path = std::move(loss.path)});
  }
  CheckArchives(store, faults);
  // Another engine may have restored an expired snapshot from a tag.
  const int64_t earliest = store.EarliestSnapshotId().value_or(0);
  for (const std::string& block : ArchiveOfRuns(store).SoundBlocks()) {
    for (RunRecord& record : RecordsOfBlock(block)) {
      if (record.committed.snapshot_id >= earliest) records.push_back(std::move(record));
    }
  }

  for (const paimon::Snapshot& snapshot : UnrecordedSnapshots(store, latest, records)) {
    const auto id = snapshot.properties.find(kRunIdProperty);
    auto fault =
        id == snapshot.properties.end()
            ? faults.end()
            : std::ranges::find(faults, RecordPath(store, id->second), &RecordFault::damaged_path);
    if (fault == faults.end()) {
      fault = faults.insert(fault, {.problem = MissingRecordError(store, snapshot).diagnostic()});
    }
    Rebuild(snapshot, *fault);
  }
  return faults;
}

void MendRecord(const paimon::Store& store, const RecordFault& fault) {
  if (fault.archive) {
    fault.archive->Salvage();
  } else if (fault.rebuilt) {
    store.fs().Put(RecordPath(store, fault.rebuilt->committed.run.id),
                   SerializeRecord(*fault.rebuilt));
  } else {
    store.fs().Delete(fault.damaged_path);
  }
  DiscardCheckpoints(store, /*has_edited=*/true);
}

}  // namespace lakepact::table
