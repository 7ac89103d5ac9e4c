#include "lake/paimon/table/run_edits.h"

#include <optional>
#include <ranges>
#include <span>

#include "lake/paimon/table/packed_runs.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/table_journal.h"
#include "support/io/path.h"

namespace lakepact::table {

int64_t EditRecords(const paimon::Store& store, const std::function<bool(CommittedRun&)>& edit,
                    bool dry_run) {
  FileSystem& fs = store.fs();
  int64_t count = 0;
  // In the order in which a run moves: from its claim to its record, and on into the archive.
  for (const std::string_view folder : {kClaimsFolder, kRecordsFolder}) {
    for (const FileInfo& file : ListRecordsIn(store, folder)) {
      std::optional<RunRecord> record = ReadRecord(fs, file.path);
      if (!record || !edit(record->committed)) continue;
      if (!dry_run) fs.Put(file.path, SerializeRecord(*record));
      ++count;
    }
  }
  count += ArchiveOfRuns(store).Edit(
      [&](ArchiveEntry& entry) {
        RunRecord record = RecordOfEntry(entry);
        if (!edit(record.committed)) return false;
        entry = ToArchiveEntry(record);
        return true;
      },
      dry_run);
  if (!dry_run) DiscardCheckpoints(store, /*has_edited=*/count > 0);
  return count;
}

void ForgetExpiredRuns(const paimon::Store& store, const std::set<std::string>& ids) {
  for (const std::string& id : ids) {
    const std::string path = RecordPath(store, id);
    const std::optional<RunRecord> record = ReadRecord(store.fs(), path);
    if (record && !store.FindSnapshot(record->committed.snapshot_id)) store.fs().Delete(path);
  }
  ArchiveOfRuns(store).Edit([&](ArchiveEntry& entry) {
    if (ids.contains(entry.key)) entry.text.clear();
    return entry.text.empty();
  });
  DiscardCheckpoints(store, /*has_edited=*/true);
}

void ImportRecords(const paimon::Store& copy, const std::vector<RunRecord>& records) {
  constexpr size_t kMostLoose = 32;
  std::span loose = records;
  if (records.size() > kMostLoose) {
    const std::span packed = loose.first(records.size() - 1);
    loose = loose.last(1);
    const auto collect = [&] {
      return std::vector(std::from_range, std::views::transform(packed, ToArchiveEntry));
    };
    if (!ArchiveOfRuns(copy).Add(collect, packed.back().committed.snapshot_id)) {
      throw Error(codes::kConflict, "another command is writing " + copy.root());
    }
  }
  // One at a time, since the newest records are found by their times.
  for (const RunRecord& record : loose) {
    copy.fs().WriteNew(RecordPath(copy, record.committed.run.id), SerializeRecord(record));
  }
}

}  // namespace lakepact::table
