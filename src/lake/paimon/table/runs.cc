#include "lake/paimon/table/runs.h"

#include <fmt/format.h>
#include <algorithm>
#include <memory>
#include <ranges>
#include <set>
#include <tuple>

#include "lake/paimon/renames.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/packed_runs.h"
#include "lake/paimon/table/run_record.h"
#include "support/io/cleanup.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

bool IsNamedRun(const RunRecord& record) {
  const RunIdentity& run = record.committed.run;
  return run.id != IdOfUnnamedCommit(record.commit_user) &&
         !run.properties.contains(kRollbackProperty);
}

// A record that is being packed can be met twice.
void SortRecordsOnce(std::vector<RunRecord>& records) {
  const auto key = [](const RunRecord& record) {
    return std::tie(record.committed.snapshot_id, record.commit_user);
  };
  std::ranges::stable_sort(records, {}, key);
  records.erase(std::ranges::unique(records, {}, key).begin(), records.end());
}

}  // namespace

std::optional<CommittedRun> RunLog::Find(const std::string& id) const {
  return Find(id, Claims::kSeal);
}

std::optional<CommittedRun> RunLog::Find(const std::string& id, Claims claims) const {
  const std::vector<RunRecord> its_claims = ReadClaims(NameDigest(id));
  const std::optional<RunRecord> record = ReadRecord(store_.fs(), RecordPath(store_, id));
  if (record && FateOf(store_, *record) != Fate::kLost) return record->committed;
  if (auto packed = record ? std::nullopt : FindPacked(id)) return std::move(packed->committed);
  if (its_claims.empty()) return std::nullopt;
  const int64_t latest = store_.LatestSnapshotId().value_or(0);
  const RunRecord* doubtful = nullptr;
  for (const RunRecord& claim : its_claims) {
    if (claim.committed.snapshot_id > latest) continue;
    const std::optional<bool> owned = OwnsSnapshot(claim);
    if (owned ? *owned : HoldsDataFile(claim)) {
      if (claims == Claims::kSeal) io::BestEffort([&] { Seal(claim); });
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

std::vector<RunRecord> RunLog::Newest(size_t count) const {
  std::vector<FileInfo> files = ListRecordsIn(store_, kRecordsFolder);
  std::ranges::sort(files, std::ranges::greater(), &FileInfo::modified_ms);
  std::vector<RunRecord> records;
  for (const FileInfo& file : std::views::take(files, static_cast<ptrdiff_t>(count))) {
    if (auto record = ReadRecord(store_.fs(), file.path)) records.push_back(*std::move(record));
  }
  return records;
}

std::vector<RunRecord> RunLog::Latest(size_t count) const {
  // Where another engine makes most of the commits, the records are fewer than the snapshots.
  constexpr int64_t kLongestGap = 32;
  std::vector<RunRecord> records;
  int64_t id = store_.LatestSnapshotId().value_or(0);
  for (int64_t last = id; id > 0 && records.size() < count && last - id < kLongestGap; --id) {
    const std::optional<paimon::Snapshot> snapshot = store_.FindSnapshot(id);
    if (!snapshot) break;
    const std::optional<std::string> run_id = FindProperty(snapshot->properties, kRunIdProperty);
    if (std::optional<CommittedRun> run = run_id ? Find(*run_id, Claims::kLeave) : std::nullopt) {
      records.push_back({.committed = *std::move(run),
                         .commit_user = snapshot->commit_user,
                         .time_ms = snapshot->time_millis});
      last = id;
    }
  }
  if (id == 0 || records.size() == count) return records;
  const size_t wanted = count - records.size();
  std::vector<RunRecord> earlier = ReadRecordsIn(store_, kRecordsFolder, IfDamaged::kThrow);
  const std::vector<std::string> blocks = ArchiveOfRuns(store_).Blocks(wanted);
  size_t packed = 0;
  for (auto block = blocks.rbegin(); block != blocks.rend() && packed < wanted; ++block) {
    std::vector<RunRecord> more = RecordsOfBlock(*block);
    packed += std::ranges::count_if(more, IsNamedRun);
    earlier.append_range(std::views::as_rvalue(more));
  }
  SortRecordsOnce(earlier);
  for (RunRecord& record : std::views::reverse(earlier)) {
    if (records.size() < count && record.committed.snapshot_id <= id && IsNamedRun(record)) {
      records.push_back(std::move(record));
    }
  }
  return records;
}

std::vector<RunRecord> RunLog::All(Notes notes) const {
  const int64_t latest = store_.LatestSnapshotId().value_or(0);
  std::vector<RunRecord> records;
  const auto add = [&](std::vector<RunRecord> more) {
    for (RunRecord& record : more) {
      if (notes == Notes::kLeaveOut) std::string().swap(record.committed.note);
      records.push_back(std::move(record));
    }
  };
  add(Unpacked(Claims::kSeal));
  for (const std::string& block : ArchiveOfRuns(store_).Blocks()) add(RecordsOfBlock(block));
  SortRecordsOnce(records);
  const std::vector<paimon::Snapshot> lost = UnrecordedSnapshots(store_, latest, records);
  if (!lost.empty()) throw MissingRecordError(store_, lost.front());
  return records;
}

std::vector<std::function<std::vector<RunRecord>()>> RunLog::Pages() const {
  std::vector<RunRecord> unpacked = Unpacked(Claims::kLeave);
  SortRecordsOnce(unpacked);
  std::erase_if(unpacked, std::not_fn(IsNamedRun));
  const auto ids = std::make_shared<std::set<std::string>>();
  for (const RunRecord& record : unpacked) ids->insert(record.committed.run.id);
  std::vector<std::string> blocks = ArchiveOfRuns(store_).Blocks();
  std::vector<std::function<std::vector<RunRecord>()>> pages;
  pages.reserve(blocks.size() + 1);
  for (std::string& block : blocks) {
    pages.emplace_back([ids, block = std::move(block)] {
      std::vector<RunRecord> records = RecordsOfBlock(block);
      std::erase_if(records, [&](const RunRecord& record) {
        return !IsNamedRun(record) || ids->contains(record.committed.run.id);
      });
      return records;
    });
  }
  pages.emplace_back([unpacked = std::move(unpacked)] { return unpacked; });
  return pages;
}

std::vector<RunRecord> RunLog::Sound() const {
  std::vector<RunRecord> records = ReadRecordsIn(store_, kClaimsFolder, IfDamaged::kSkip);
  records.append_range(
      std::views::as_rvalue(ReadRecordsIn(store_, kRecordsFolder, IfDamaged::kSkip)));
  for (const std::string& block : ArchiveOfRuns(store_).SoundBlocks()) {
    records.append_range(std::views::as_rvalue(RecordsOfBlock(block)));
  }
  return records;
}

bool RunLog::HasRecords() const {
  return !store_.fs().ListNames(io::Join(store_.root(), kRecordsFolder)).empty() ||
         !ArchiveOfRuns(store_).Blocks(1).empty();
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

std::optional<RunRecord> RunLog::FindPacked(const std::string& id) const {
  const std::vector<ArchiveEntry> entries = ArchiveOfRuns(store_).Near(id);
  const auto found = std::ranges::find(entries, id, &ArchiveEntry::key);
  return found == entries.end() ? std::nullopt : std::optional(RecordOfEntry(*found));
}

std::vector<RunRecord> RunLog::Unpacked(Claims claims) const {
  std::vector<RunRecord> records;
  // A committed run may still have only a claim, since turning the claim into a record can fail.
  for (RunRecord& claim : ReadRecordsIn(store_, kClaimsFolder, IfDamaged::kThrow)) {
    const std::optional<CommittedRun> run = Find(claim.committed.run.id, claims);
    if (run && run->snapshot_id == claim.committed.snapshot_id && OwnsSnapshot(claim) != false &&
        !store_.fs().Stat(RecordPath(store_, run->run.id))) {
      records.push_back(std::move(claim));
    }
  }
  records.append_range(
      std::views::as_rvalue(ReadRecordsIn(store_, kRecordsFolder, IfDamaged::kThrow)));
  return records;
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
