#include "lake/paimon/table/packed_runs.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "lake/paimon/table/run_record.h"
#include "schemas/paimon/json_file.h"
#include "support/io/folders.h"
#include "support/io/path.h"

namespace lakepact::table {

Archive ArchiveOfRuns(const paimon::Store& store) {
  return {store.fs(), io::Join(store.root(), "lakepact/packed-runs")};
}

ArchiveEntry ToArchiveEntry(const RunRecord& record) {
  const CommittedRun& committed = record.committed;
  const Json json =
      Json::array({committed.snapshot_id, record.commit_user, record.time_ms,
                   committed.run.fingerprint, committed.run.properties, committed.note});
  return {committed.run.id, JsonText(json)};
}

RunRecord RecordOfEntry(const ArchiveEntry& entry) {
  return paimon::ReadJsonFile(entry.text, "a packed run record", [&](const Json& json) {
    RunRecord record{.committed = {.run = {.id = entry.key}}};
    json.at(0).get_to(record.committed.snapshot_id);
    json.at(1).get_to(record.commit_user);
    json.at(2).get_to(record.time_ms);
    json.at(3).get_to(record.committed.run.fingerprint);
    json.at(4).get_to(record.committed.run.properties);
    json.at(5).get_to(record.committed.note);
    return record;
  });
}

std::vector<RunRecord> RecordsOfBlock(std::string_view block) {
  const std::vector<ArchiveEntry> entries = EntriesOfBlock(block);
  return {std::from_range, std::views::transform(entries, RecordOfEntry)};
}

int64_t PackRunRecords(const paimon::Store& store, bool dry_run) {
  constexpr int64_t kFewestExpired = 32;
  const int64_t last_expired = store.EarliestSnapshotId().value_or(1) - 1;
  if (last_expired < kFewestExpired) return 0;
  // Only reading a record tells whether its snapshot has expired. Waiting for a quarter as many as
  // are left keeps that at five reads for each commit. Another engine may have rolled back.
  const int64_t left = store.LatestSnapshotId().value_or(0) - last_expired;
  const Archive archive = ArchiveOfRuns(store);
  if (std::abs(last_expired - archive.Mark()) < std::max(kFewestExpired, left / 4)) return 0;

  std::vector<FileInfo> files;
  const auto collect = [&] {
    files.clear();
    std::vector<ArchiveEntry> entries;
    // A damaged record stays for `table repair` to find.
    for (const RunRecord& record : ReadRecordsIn(store, kRecordsFolder, IfDamaged::kSkip)) {
      if (record.committed.snapshot_id > last_expired) break;
      entries.push_back(ToArchiveEntry(record));
      files.push_back({.path = RecordPath(store, record.committed.run.id)});
    }
    return entries;
  };
  if (dry_run) return std::ssize(collect());
  if (!archive.Add(collect, last_expired) || files.empty()) return 0;
  io::DeleteFiles(store.fs(), files);
  // After a power cut, no file may bring back what a purge has taken out of the archive.
  io::SyncFolder(io::Join(store.root(), kRecordsFolder));
  return std::ssize(files);
}

}  // namespace lakepact::table
