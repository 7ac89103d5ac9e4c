#include "lake/paimon/table/key_changes.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <functional>
#include <map>
#include <roaring/roaring64map.hh>
#include <set>
#include <utility>

#include "lake/paimon/buckets.h"
#include "lake/paimon/lsm/clock.h"
#include "lake/paimon/lsm/kept_deletes.h"
#include "lake/paimon/lsm/layout.h"
#include "lake/paimon/masking.h"
#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/reader_holds.h"
#include "lake/paimon/table/row_note.h"
#include "lake/scan/plan.h"
#include "support/base/parallel.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

using datafile::RowPositions;
using paimon::CommitKind;

// Calls `visit(position, sequence number, is a retraction)` for each row.
void ForEachVersion(const paimon::DataFiles& data, const paimon::ManifestEntry& entry,
                    const std::function<void(uint64_t, int64_t, bool)>& visit) {
  const auto stream =
      data.Open(entry, {.fields = {paimon::SequenceNumberField(), paimon::ValueKindField()}})
          .ReadAll();
  while (const std::optional<datafile::Batch> batch = stream->Next()) {
    const auto* const numbers = batch->rows->column_data(0)->GetValues<int64_t>(1);
    const auto* const kinds = batch->rows->column_data(1)->GetValues<int8_t>(1);
    for (int64_t i = 0; i < batch->rows->num_rows(); ++i) {
      visit(batch->first_position + i, numbers[i], lsm::IsRetraction(kinds[i]));
    }
  }
}

// Sequence numbers, as disjoint ranges.
class Numbers {
 public:
  void Add(int64_t low, int64_t high) {
    for (auto next = lows_.lower_bound(low); next != lows_.end() && next->second <= high;) {
      low = std::min(low, next->second);
      high = std::max(high, next->first);
      next = lows_.erase(next);
    }
    lows_[high] = low;
  }

  void Add(const Numbers& other) {
    for (const auto& [high, low] : other.lows_) Add(low, high);
  }

  bool Overlaps(int64_t low, int64_t high) const {
    const auto next = lows_.lower_bound(low);
    return next != lows_.end() && next->second <= high;
  }

 private:
  // By the range's highest number.
  std::map<int64_t, int64_t> lows_;
};

// The new rows of a file.
struct Fresh {
  Numbers numbers;
  bool is_all = false;
  // No new delete has a lower number.
  std::optional<int64_t> first_delete;
};

// Follows the new rows from file to file.
class FreshFiles {
 public:
  FreshFiles(const paimon::TableSchema& schema, KeyChanges& changes)
      : retention_millis_(lsm::DeleteRetention(schema.options)), changes_(changes) {}

  // False if it removes keys without leaving a delete.
  bool Apply(const LoggedCommit& commit) {
    // A copy brings no new rows, but loses track of those that came before it.
    if (commit.is_copy) return files_.empty();
    const bool keeps_rows = commit.kind == CommitKind::kCompact || !commit.purged.empty();
    for (const BucketChange& bucket : commit.buckets) {
      if (keeps_rows) {
        Rewrite(commit, bucket);
      } else if (bucket.removed.empty() && commit.restored == 0) {
        for (const LoggedFile& file : bucket.added) Add(file);
      } else {
        return false;
      }
    }
    return true;
  }

  const Fresh* Find(const std::string& name) const {
    const auto found = files_.find(name);
    return found == files_.end() ? nullptr : &found->second;
  }

 private:
  void Add(const LoggedFile& file) {
    Fresh& fresh = files_[file.name] = {.is_all = true};
    fresh.numbers.Add(file.min_sequence, file.max_sequence);
    if (file.has_deletes) fresh.first_delete = file.min_sequence;
  }

  void Rewrite(const LoggedCommit& commit, const BucketChange& bucket) {
    Fresh merged;
    for (const LoggedFile& file : bucket.removed) {
      // It has only changed its level.
      if (std::ranges::contains(bucket.added, file.name, &LoggedFile::name)) continue;
      const auto node = files_.extract(file.name);
      if (!node) continue;
      merged.numbers.Add(node.mapped().numbers);
      if (const std::optional<int64_t> first = node.mapped().first_delete) {
        merged.first_delete = std::min(*first, merged.first_delete.value_or(*first));
      }
    }
    if (merged.first_delete) NoteLostDeletes(commit, bucket, *merged.first_delete);
    for (const LoggedFile& file : bucket.added) {
      if (std::ranges::contains(bucket.removed, file.name, &LoggedFile::name) ||
          !merged.numbers.Overlaps(file.min_sequence, file.max_sequence)) {
        continue;
      }
      Fresh& fresh = files_[file.name] = merged;
      if (!file.has_deletes) fresh.first_delete.reset();
    }
  }

  void NoteLostDeletes(const LoggedCommit& commit, const BucketChange& bucket,
                       int64_t first_delete) {
    const int64_t age_millis = commit.time_millis - (first_delete >> lsm::kClockBits);
    // Either newer rows have replaced them all, or the compaction was one of stored format 1, which
    // kept none.
    const bool left_none =
        commit.purged.empty() && std::ranges::none_of(bucket.added, &LoggedFile::has_deletes);
    if (!commit.is_ours || left_none || age_millis >= retention_millis_)
      changes_.dropped_deletes = true;
    if (commit.purged == "deletes") changes_.purged_deletes = true;
  }

  int64_t retention_millis_;
  KeyChanges& changes_;
  std::map<std::string, Fresh> files_;
};

// A delete or a purge from before a copy gave the table its key. It is not carried over.
bool IsDeleteWithoutKey(const paimon::Store& store, const LoggedCommit& commit) {
  return commit.restored == 0 && !ReadNote(store, commit.note).moves.empty();
}

// Otherwise a compaction is what makes a write visible.
bool MergesOnRead(const paimon::Options& options) {
  const std::string engine = paimon::FindOption(options, "merge-engine").value_or("deduplicate");
  return EqualsIgnoreAsciiCase(engine, "deduplicate") &&
         !paimon::BoolOption(options, "deletion-vectors.enabled", false);
}

struct Picked {
  std::shared_ptr<RowPositions> live = std::make_shared<RowPositions>();
  std::shared_ptr<RowPositions> retractions = std::make_shared<RowPositions>();
};

Picked PickRows(const paimon::DataFiles& data, const scan::PlannedFile& file,
                const Numbers& numbers) {
  Picked picked;
  ForEachVersion(data, file.entry, [&](uint64_t position, int64_t number, bool retracts) {
    if (!numbers.Overlaps(number, number)) return;
    (retracts ? picked.retractions : picked.live)->add(position);
  });
  if (picked.live->isEmpty()) return picked;
  if (const auto superseded = scan::TakeDeleteVector(data, file)) *picked.live -= *superseded;
  return picked;
}

void FindRivals(const paimon::TableSchema& schema, const std::vector<scan::PlannedFile>& plan,
                KeyChanges& changes) {
  if (changes.deletes.empty()) return;
  const bool keys_move = paimon::IsCrossPartition(schema.primary_keys, schema.partition_keys);
  std::set<std::pair<std::string, int>> buckets;
  for (const RowsOfFile& file : changes.deletes) {
    buckets.emplace(file.entry.partition, file.entry.bucket);
  }
  for (const scan::PlannedFile& file : plan) {
    if (keys_move || buckets.contains({file.entry.partition, file.entry.bucket})) {
      changes.rivals.push_back(file.entry);
    }
  }
}

std::optional<LoggedFile> FindAddition(CommitLog& log, std::string_view name, int64_t newest) {
  for (int64_t id = newest; id > 0; --id) {
    const std::optional<LoggedCommit> commit = log.Find(id);
    if (!commit) break;
    for (const BucketChange& bucket : commit->buckets) {
      const auto file = std::ranges::find(bucket.added, name, &LoggedFile::name);
      if (file != bucket.added.end()) return *file;
    }
  }
  return std::nullopt;
}

// An empty `folder` stands for all.
std::vector<RowsOfFile> FindLiveRows(const paimon::DataFiles& data,
                                     const paimon::Snapshot& snapshot, const Numbers& numbers,
                                     std::string_view folder) {
  std::vector<RowsOfFile> found;
  for (const scan::PlannedFile& file : scan::PlanFiles(data, snapshot, {})) {
    const paimon::DataFileMeta& meta = file.entry.file;
    if (!numbers.Overlaps(meta.min_sequence_number, meta.max_sequence_number) ||
        (!folder.empty() && io::Parent(data.paths().FilePath(file.entry)) != folder)) {
      continue;
    }
    Picked picked = PickRows(data, file, numbers);
    if (!picked.live->isEmpty()) found.push_back({file.entry, std::move(picked.live)});
  }
  return found;
}

// A file outlives the commit that added it until the commit that removed it expires too, or for as
// long as a replay holds it. `neighbour` is a file of the same bucket.
std::optional<paimon::ManifestEntry> FindStillStored(const paimon::DataFiles& data, int64_t newest,
                                                     const std::string& name,
                                                     const paimon::ManifestEntry& neighbour) {
  const paimon::Store& store = data.store();
  std::optional<paimon::DataFileMeta> file = FindSparedFile(store, name);
  for (int64_t id = store.EarliestSnapshotId().value_or(newest); !file && id <= newest; ++id) {
    const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(id);
    if (!snapshot || snapshot->commit_kind == CommitKind::kAppend) continue;
    for (paimon::ManifestEntry& entry : store.DeltaEntries(*snapshot)) {
      if (paimon::FirstName(entry.file.file_name) == name) file = std::move(entry.file);
    }
  }
  if (!file) return std::nullopt;
  paimon::ManifestEntry entry = neighbour;
  entry.file = *std::move(file);
  if (!store.fs().Stat(data.paths().FilePath(entry))) return std::nullopt;
  return entry;
}

RowsOfFile FindInOriginal(const paimon::DataFiles& data, const paimon::ManifestEntry& original,
                          const std::vector<RowsOfFile>& survivors) {
  RowPositions numbers;
  for (const RowsOfFile& file : survivors) {
    ForEachVersion(data, file.entry, [&](uint64_t position, int64_t number, bool /*retracts*/) {
      if (file.only->contains(position)) numbers.add(static_cast<uint64_t>(number));
    });
  }
  auto only = std::make_shared<RowPositions>();
  ForEachVersion(data, original, [&](uint64_t position, int64_t number, bool retracts) {
    if (!retracts && numbers.contains(static_cast<uint64_t>(number))) only->add(position);
  });
  return {original, std::move(only)};
}

}  // namespace

KeyChanges FindKeyChanges(const paimon::DataFiles& data, const paimon::Snapshot& snapshot,
                          int64_t since) {
  KeyChanges changes{.known = MergesOnRead(data.schema().options)};
  FreshFiles fresh(data.schema(), changes);
  CommitLog log(data.store());
  for (int64_t id = since + 1; id <= snapshot.id; ++id) {
    const std::optional<LoggedCommit> commit = log.Find(id);
    changes.known = changes.known && commit &&
                    (IsDeleteWithoutKey(data.store(), *commit) || fresh.Apply(*commit));
    if (commit && commit->restored > 0 && commit->restored < since) {
      changes.rolled_back_to = commit->restored;
    }
  }
  if (!changes.known) return changes;

  const std::vector<scan::PlannedFile> plan = scan::PlanFiles(data, snapshot, {});
  std::vector<std::optional<Picked>> picked(plan.size());
  ParallelFor(plan.size(), [&](size_t i) {
    const Fresh* const rows = fresh.Find(paimon::FirstName(plan[i].entry.file.file_name));
    if (rows == nullptr) return;
    picked[i] = rows->is_all && !rows->first_delete ? Picked{.live = nullptr}
                                                    : PickRows(data, plan[i], rows->numbers);
  });
  for (size_t i = 0; i < plan.size(); ++i) {
    const std::optional<Picked>& rows = picked[i];
    if (!rows) continue;
    if (!rows->live || !rows->live->isEmpty())
      changes.upserts.push_back({plan[i].entry, rows->live});
    if (!rows->retractions->isEmpty())
      changes.deletes.push_back({plan[i].entry, rows->retractions});
  }
  FindRivals(data.schema(), plan, changes);
  return changes;
}

std::optional<std::vector<RowsOfFile>> FindSurvivors(const paimon::DataFiles& data,
                                                     const paimon::Snapshot& snapshot,
                                                     const std::string& path, int64_t seen_at) {
  CommitLog log(data.store());
  const std::optional<LoggedFile> original = FindAddition(log, io::BaseName(path), seen_at);
  if (!original) return std::nullopt;
  Numbers numbers;
  numbers.Add(original->min_sequence, original->max_sequence);
  const std::string known = original->entry ? data.paths().FilePath(*original->entry) : path;
  const std::string_view folder = known.contains('/') ? io::Parent(known) : "";
  std::vector<RowsOfFile> survivors = FindLiveRows(data, snapshot, numbers, folder);
  if (survivors.empty()) return survivors;
  std::optional<paimon::ManifestEntry> entry = original->entry;
  // Without its folder, any of them may be in the file's bucket.
  for (size_t i = 0; !entry && i < (folder.empty() ? survivors.size() : 1); ++i) {
    entry = FindStillStored(data, snapshot.id, original->name, survivors[i].entry);
  }
  if (!entry) return survivors;
  return {{FindInOriginal(data, *entry, survivors)}};
}

std::map<int64_t, int64_t> ReadSequenceNumbers(const paimon::DataFiles& data,
                                               const paimon::ManifestEntry& entry,
                                               const RowPositions& positions) {
  std::map<int64_t, int64_t> numbers;
  ForEachVersion(data, entry, [&](uint64_t position, int64_t number, bool /*retracts*/) {
    if (positions.contains(position)) numbers[static_cast<int64_t>(position)] = number;
  });
  return numbers;
}

std::vector<RowsOfFile> FindRowsNumbered(const paimon::DataFiles& data,
                                         const paimon::Snapshot& snapshot,
                                         const std::vector<int64_t>& sequence_numbers) {
  Numbers numbers;
  for (const int64_t number : sequence_numbers) numbers.Add(number, number);
  return FindLiveRows(data, snapshot, numbers, /*folder=*/"");
}

}  // namespace lakepact::table
