#include "lake/paimon/table/runs.h"

#include <fmt/format.h>
#include <algorithm>
#include <tuple>

#include "lake/paimon/renames.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/run_record.h"
#include "support/base/parallel.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::table {

std::optional<CommittedRun> RunLog::Find(const std::string& id) const {
  const std::vector<RunRecord> claims = ReadClaims(NameDigest(id));
  const std::optional<RunRecord> record = ReadRecord(store_.fs(), RecordPath(store_, id));
  if (record && FateOf(store_, *record) != Fate::kLost) return record->committed;
  if (claims.empty()) return std::nullopt;
  const int64_t latest = store_.LatestSnapshotId().value_or(0);
  const RunRecord* doubtful = nullptr;
  for (const RunRecord& claim : claims) {
    if (claim.committed.snapshot_id > latest) continue;
    const std::optional<bool> owned = OwnsSnapshot(claim);
    if (owned ? *owned : HoldsDataFile(claim)) {
      io::BestEffort([&] { Seal(claim); });
      return claim.committed;
    }
    if (!owned) doubtful = &claim;
  }
  if (doubtful == nullptr) return std::nullopt;
  throw Error(
      codes::kCommitUnknown,
      fmt::format("the run \"{}\" was interrupted, and snapshot {}, which would show whether "
                  "it committed, has expired",
                  id, doubtful->committed.snapshot_id),
      fmt::format("if its rows are not in the table, delete {} and run again",
                  ClaimPath(*doubtful)));
}

std::vector<FileInfo> RunLog::NewestFiles(size_t count) const {
  std::vector<FileInfo> files = store_.fs().List(io::Join(store_.root(), kRecordsFolder));
  std::erase_if(files, [](const FileInfo& file) { return !file.path.ends_with(".json"); });
  std::ranges::sort(files, std::ranges::greater(), &FileInfo::modified_ms);
  files.resize(std::min(files.size(), count));
  return files;
}

std::vector<RunRecord> RunLog::Newest(size_t count) const {
  std::vector<RunRecord> records;
  for (const FileInfo& file : NewestFiles(count)) {
    if (auto record = ReadRecord(store_.fs(), file.path)) records.push_back(*std::move(record));
  }
  return records;
}

std::vector<std::pair<int64_t, CommittedRun>> RunLog::Recent(size_t count) const {
  std::vector<std::pair<int64_t, CommittedRun>> runs;
  for (const FileInfo& file : NewestFiles(count)) {
    const std::optional<RunRecord> record = ReadRecord(store_.fs(), file.path);
    if (!record) continue;
    const auto snapshot = store_.FindSnapshot(record->committed.snapshot_id);
    const bool is_own = snapshot && snapshot->commit_user == record->commit_user;
    runs.emplace_back(is_own ? snapshot->time_millis : file.modified_ms, record->committed);
  }
  std::ranges::sort(runs, {}, [](const auto& run) { return run.second.snapshot_id; });
  return runs;
}

std::vector<RunRecord> RunLog::All() const {
  const int64_t latest = store_.LatestSnapshotId().value_or(0);
  std::vector<RunRecord> records;
  // A committed run may still have only a claim, since turning the claim into a record can fail.
  for (RunRecord& claim : ReadClaims("")) {
    const std::optional<CommittedRun> run = Find(claim.committed.run.id);
    if (run && run->snapshot_id == claim.committed.snapshot_id && OwnsSnapshot(claim) != false &&
        !store_.fs().Stat(RecordPath(store_, run->run.id))) {
      records.push_back(std::move(claim));
    }
  }
  const std::string folder = io::Join(store_.root(), kRecordsFolder);
  std::vector<std::string> names = store_.fs().ListNames(folder);
  std::erase_if(names, [](const std::string& name) { return !name.ends_with(".json"); });
  std::vector<std::optional<RunRecord>> sealed(names.size());
  ParallelFor(names.size(),
              [&](size_t i) { sealed[i] = ReadRecord(store_.fs(), io::Join(folder, names[i])); });
  for (std::optional<RunRecord>& record : sealed) {
    if (record) records.push_back(*std::move(record));
  }
  const auto key = [](const RunRecord& record) {
    return std::tie(record.committed.snapshot_id, record.commit_user);
  };
  std::ranges::sort(records, {}, key);
  records.erase(std::ranges::unique(records, {}, key).begin(), records.end());
  const std::vector<paimon::Snapshot> lost = UnrecordedSnapshots(store_, latest, records);
  if (!lost.empty()) throw MissingRecordError(store_, lost.front());
  return records;
}

void RunLog::Claim(const RunRecord& claim) const {
  store_.fs().Put(ClaimPath(claim), SerializeRecord(claim));
}

void RunLog::Withdraw(const RunRecord& claim) const {
  io::TryDelete(store_.fs(), ClaimPath(claim));
}

void RunLog::Settle() const {
  io::BestEffort([&] { SettleOrThrow(); });
}

void RunLog::SettleOrThrow() const {
  for (const RunRecord& claim : ReadClaims("")) {
    const std::optional<bool> owned = OwnsSnapshot(claim);
    if (owned == true) Seal(claim);
    if (owned == false) store_.fs().Delete(ClaimPath(claim));
  }
}

std::string RunLog::ClaimPath(const RunRecord& claim) const {
  return io::Join(
      store_.root(),
      fmt::format("{}/{}-{}-{}.json", kClaimsFolder, NameDigest(claim.committed.run.id),
                  claim.committed.snapshot_id, NameDigest(claim.commit_user).substr(0, 32)));
}

std::vector<RunRecord> RunLog::ReadClaims(std::string_view prefix) const {
  const std::string folder = io::Join(store_.root(), kClaimsFolder);
  std::vector<RunRecord> claims;
  for (const std::string& name : store_.fs().ListNames(folder)) {
    if (!name.starts_with(prefix) || !name.ends_with(".json")) continue;
    if (auto claim = ReadRecord(store_.fs(), io::Join(folder, name)))
      claims.push_back(std::move(*claim));
  }
  return claims;
}

std::optional<bool> RunLog::OwnsSnapshot(const RunRecord& claim) const {
  const std::optional<paimon::Snapshot> snapshot = store_.FindSnapshot(claim.committed.snapshot_id);
  if (!snapshot) return std::nullopt;
  return snapshot->commit_user == claim.commit_user;
}

bool RunLog::HoldsDataFile(const RunRecord& claim) const {
  const std::optional<int64_t> id = store_.EarliestSnapshotId();
  const std::optional<paimon::Snapshot> oldest = id ? store_.FindSnapshot(*id) : std::nullopt;
  return oldest && paimon::NamesFile(store_, *oldest, claim.data_file);
}

void RunLog::Seal(const RunRecord& claim) const {
  // After a power cut there must be no record without its snapshot, and the snapshot's writer may
  // have died before it synced. A hint that names this snapshot or a later one shows that it has
  // been synced.
  if (store_.LatestHint() < claim.committed.snapshot_id) {
    store_.WriteLatestHint(store_.LatestSnapshotId().value_or(claim.committed.snapshot_id));
  }
  const std::string path = RecordPath(store_, claim.committed.run.id);
  if (!store_.fs().PutIfAbsent(path, SerializeRecord(claim)) && paimon::RenamesOverwrite(store_)) {
    // A racing writer may have sealed an earlier attempt, just before Java overwrote it.
    const std::optional<RunRecord> sealed = ReadRecord(store_.fs(), path);
    if (sealed && FateOf(store_, *sealed) == Fate::kLost) {
      store_.fs().Put(path, SerializeRecord(claim));
    }
  }
  Withdraw(claim);
}

}  // namespace lakepact::table
