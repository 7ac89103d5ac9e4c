#include "sinks/paimon/paimon_log.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "lake/paimon/binary_row.h"
#include "lake/paimon/lsm/clock.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/table/stored_masks.h"
#include "lake/paimon/table/table_journal.h"
#include "lake/paimon/upkeep/deleted_partitions.h"
#include "lake/views/retention.h"

namespace lakepact::sink {
namespace {

using table::LoggedCommit;
using table::LoggedFile;

bool DeletesRows(const LoggedCommit& commit) {
  if (!commit.purged.empty()) return true;
  if (commit.is_run || commit.is_copy || commit.kind == paimon::CommitKind::kCompact) return false;
  return std::ranges::any_of(commit.buckets, [](const table::BucketChange& bucket) {
    return !bucket.removed.empty() || std::ranges::any_of(bucket.added, &LoggedFile::has_deletes);
  });
}

// Serialized. Nullopt once the commit's snapshot has expired.
std::optional<std::set<std::string>> PartitionsChangedBy(const LoggedCommit& commit) {
  std::set<std::string> partitions;
  for (const table::BucketChange& bucket : commit.buckets) {
    const LoggedFile& file = bucket.added.empty() ? bucket.removed.front() : bucket.added.front();
    if (!file.entry) return std::nullopt;
    partitions.insert(file.entry->partition);
  }
  return partitions;
}

class PaimonLog final : public TableLog {
 public:
  explicit PaimonLog(paimon::Store store) : store_(std::move(store)) {}

  table::Schema schema() const override {
    const paimon::TableSchema& stored = Stored();
    return {.fields = stored.fields,
            .partition_keys = stored.partition_keys,
            .primary_keys = stored.primary_keys,
            .keeps_ids = true,
            .partitions = paimon::PartitionColumnsOf(stored)};
  }

  table::StoredMasks held_masks() const override { return table::HeldMasks(Stored()); }

  PartitionList Partitions() const override {
    std::set<std::string> partitions;
    for (const paimon::ManifestEntry& entry : LiveEntries()) partitions.insert(entry.partition);
    return Decoded(partitions);
  }

  int64_t OldestCommit() const override { return store_.EarliestSnapshotId().value_or(0); }

  NewestCommit Newest() const override {
    const std::optional<paimon::Snapshot> newest = store_.LatestSnapshot();
    return newest ? NewestCommit{newest->id, newest->time_millis} : NewestCommit();
  }

  std::optional<PartitionChanges> ChangesOf(int64_t commit) const override {
    const std::optional<paimon::Snapshot> snapshot = table::FindKeptSnapshot(store_, commit);
    // A purge has taken the changes out of a snapshot that it cleaned.
    if (!snapshot || snapshot->properties.contains(publish::kCleanedProperty)) return std::nullopt;
    std::set<std::string> written;
    std::set<std::string> removed;
    for (const paimon::ManifestEntry& entry : store_.DeltaEntries(*snapshot)) {
      // Where a key has moved away, a file of only tombstones is added.
      const bool has_rows = entry.file.delete_row_count != entry.file.row_count;
      if (entry.kind != paimon::FileKind::kAdd) {
        removed.insert(entry.partition);
      } else if (has_rows) {
        written.insert(entry.partition);
      }
    }
    return PartitionChanges{.is_overwrite = snapshot->commit_kind == paimon::CommitKind::kOverwrite,
                            .written = Decoded(written),
                            .removed = Decoded(removed)};
  }

  std::vector<Deletion> Deletions(int64_t first, int64_t last) const override {
    std::vector<Deletion> deletions;
    table::CommitLog log(store_);
    for (int64_t id = last; id > first; --id) {
      const std::optional<LoggedCommit> commit = log.Find(id);
      if (!commit) continue;
      if (commit->restored != 0) {
        id = std::min(id, commit->restored + 1);
      } else if (DeletesRows(*commit)) {
        const auto partitions = PartitionsChangedBy(*commit);
        deletions.push_back(
            partitions ? Deletion{.commit = id, .partitions = Decoded(*partitions)}
                       : Deletion{.commit = id,
                                  .digest_starts = upkeep::FindDeletedPartitions(store_, id)});
      }
    }
    return deletions;
  }

  // The files of deletes bring no rows.
  bool HasOnlyRowsOfRuns() const override {
    table::CommitLog log(store_);
    for (int64_t id = store_.LatestSnapshotId().value_or(0); id > 0; --id) {
      const std::optional<LoggedCommit> commit = log.Find(id);
      if (!commit) break;
      if (commit->is_run || commit->is_copy || commit->kind == paimon::CommitKind::kCompact ||
          commit->restored > 0 || !commit->purged.empty()) {
        continue;
      }
      for (const table::BucketChange& bucket : commit->buckets) {
        if (!std::ranges::all_of(bucket.added, &LoggedFile::has_deletes)) return false;
      }
    }
    return true;
  }

  int64_t NextArrival(int64_t least) const override {
    return lsm::ReadClock(std::max(least, lsm::NumberAfter(LiveEntries())));
  }

 private:
  const paimon::TableSchema& Stored() const {
    if (!schema_) schema_ = store_.LatestSchema();
    return schema_.value();
  }

  std::vector<paimon::ManifestEntry> LiveEntries() const {
    const std::optional<paimon::Snapshot> latest = store_.LatestSnapshot();
    return latest ? store_.LiveEntries(*latest) : std::vector<paimon::ManifestEntry>();
  }

  PartitionList Decoded(const std::set<std::string>& partitions) const {
    PartitionList list;
    if (partitions.empty()) return list;
    const std::vector<DataType> types = TypesOf(paimon::PartitionFields(Stored()));
    list.reserve(partitions.size());
    for (const std::string& each : partitions) list.push_back(paimon::DeserializeRow(each, types));
    return list;
  }

  paimon::Store store_;
  mutable std::optional<paimon::TableSchema> schema_;
};

}  // namespace

std::unique_ptr<table::Journal> OpenPaimonJournal(FileSystem& fs, const Destination& destination) {
  return table::OpenTableJournal({fs, destination.Root()});
}

std::unique_ptr<TableLog> OpenPaimonLog(FileSystem& fs, const Destination& destination) {
  return std::make_unique<PaimonLog>(paimon::Store(fs, destination.Root()));
}

}  // namespace lakepact::sink
