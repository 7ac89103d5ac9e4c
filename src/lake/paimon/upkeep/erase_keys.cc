#include "lake/paimon/upkeep/erase_keys.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <bitset>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/lsm/copy_without.h"
#include "lake/paimon/lsm/delete_vectors.h"
#include "lake/paimon/lsm/key_range.h"
#include "lake/paimon/table/key_rows.h"
#include "lake/paimon/upkeep/new_files.h"
#include "lake/paimon/upkeep/stale_hashes.h"
#include "support/base/parallel.h"

namespace lakepact::upkeep {
namespace {

using table::RowsInFile;

// Few of the hashes that it is asked about are in it, and a bit rules most of those out.
class HashSet {
 public:
  void Add(int32_t hash) {
    all_.insert(hash);
    maybe_.set(static_cast<uint16_t>(hash));
  }
  void Remove(int32_t hash) { all_.erase(hash); }
  bool Contains(int32_t hash) const {
    return maybe_[static_cast<uint16_t>(hash)] && all_.contains(hash);
  }
  bool empty() const { return all_.empty(); }

 private:
  std::unordered_set<int32_t> all_;
  std::bitset<1U << 16U> maybe_;
};

// What goes from one bucket.
struct Erasure {
  lsm::BucketId bucket;
  std::vector<RowsInFile> files;
  /// Those that no key of the bucket has afterwards.
  HashSet hashes;
  int64_t visible_rows = 0;
  bool erases_deletes = false;
};

// Finds every version of the keys that have a selected one. It reads only keys and kinds.
class BucketPlanner {
 public:
  BucketPlanner(const paimon::DataFiles& data, const lsm::Entries& files,
                const std::vector<RowsInFile>& selected)
      : data_(data), files_(files), fields_(lsm::Layout(data.schema()).key_fields()) {
    key_columns_.resize(fields_.size());
    std::ranges::iota(key_columns_, 0);
    fields_.push_back(paimon::ValueKindField());
    for (const RowsInFile& file : selected) selected_[file.entry.file.file_name] = &file;
  }

  Erasure Plan() {
    for (const RowsInFile* const file : std::views::values(selected_)) NoteKeys(*file);
    gone_hashes_ = hashes_;
    for (const paimon::ManifestEntry* const entry : files_) NoteVersions(*entry);
    const lsm::DeleteVectors hidden = FindHidden();
    Erasure erasure{.bucket = lsm::BucketOf(*files_.front())};
    std::map<const paimon::ManifestEntry*, datafile::RowPositions> dropped;
    for (const Key& key : std::views::values(keys_)) {
      bool is_visible = false;
      for (const Version& version : key.versions) {
        const auto mask = hidden.find(version.file->file.file_name);
        const bool shows =
            !version.retracts && (mask == hidden.end() || !mask->second.contains(version.position));
        is_visible |= shows;
        if (shows && !IsSelected(version)) {
          gone_hashes_.Remove(key.hash);
          continue;
        }
        dropped[version.file].add(version.position);
        erasure.visible_rows += shows ? 1 : 0;
      }
      erasure.erases_deletes |= !is_visible;
    }
    for (auto& [entry, rows] : dropped) {
      erasure.files.push_back({*entry, std::make_shared<datafile::RowPositions>(std::move(rows))});
    }
    erasure.hashes = std::move(gone_hashes_);
    return erasure;
  }

 private:
  struct Version {
    const paimon::ManifestEntry* file;
    uint64_t position;
    bool retracts;
  };

  struct Key {
    int32_t hash = 0;
    std::vector<Version> versions;
  };

  std::string KeyOf(const arrow::RecordBatch& rows, int64_t row) const {
    return datafile::PartitionKey(lsm::KeyAt(rows, key_columns_, row));
  }

  void NoteKeys(const RowsInFile& file) {
    for (const auto& rows : ReadSelected(data_, file, fields_)) {
      const std::vector<int32_t> hashes = table::HashKeys(*rows, key_columns_, fields_);
      for (int64_t row = 0; row < std::ssize(hashes); ++row)
        keys_[KeyOf(*rows, row)].hash = hashes[row];
      for (const int32_t hash : hashes) hashes_.Add(hash);
    }
  }

  void NoteVersions(const paimon::ManifestEntry& entry) {
    const auto stream = data_.Open(entry, {.fields = fields_}).ReadAll();
    while (const std::optional<datafile::Batch> batch = stream->Next()) {
      const arrow::RecordBatch& rows = *batch->rows;
      const std::vector<int32_t> hashes = table::HashKeys(rows, key_columns_, fields_);
      const auto* const kinds = rows.column_data(rows.num_columns() - 1)->GetValues<int8_t>(1);
      for (int64_t row = 0; row < std::ssize(hashes); ++row) {
        if (!hashes_.Contains(hashes[row])) continue;
        const auto key = keys_.find(KeyOf(rows, row));
        if (key == keys_.end()) {
          gone_hashes_.Remove(hashes[row]);
          continue;
        }
        key->second.versions.push_back({&entry, static_cast<uint64_t>(batch->first_position + row),
                                        lsm::IsRetraction(kinds[row])});
      }
    }
  }

  // The result is right for the versions of `keys_`, but not for other rows, since only the files
  // with rival versions are compared.
  lsm::DeleteVectors FindHidden() const {
    std::set<const paimon::ManifestEntry*> rivals;
    for (const Key& key : std::views::values(keys_)) {
      if (key.versions.size() < 2) continue;
      rivals.insert_range(std::views::transform(key.versions, &Version::file));
    }
    std::vector<paimon::ManifestEntry> entries;
    entries.reserve(rivals.size());
    for (const paimon::ManifestEntry* const entry : rivals) entries.push_back(*entry);
    return lsm::FindDeleteVectors(data_.store(), data_.schema(), entries);
  }

  bool IsSelected(const Version& version) const {
    const auto file = selected_.find(version.file->file.file_name);
    return file != selected_.end() && file->second->rows->contains(version.position);
  }

  const paimon::DataFiles& data_;
  const lsm::Entries& files_;
  std::vector<DataField> fields_;
  std::vector<int> key_columns_;
  std::map<std::string, const RowsInFile*> selected_;
  std::unordered_map<std::string, Key> keys_;
  HashSet hashes_;
  HashSet gone_hashes_;
};

std::vector<Erasure> PlanErasures(const paimon::DataFiles& data, const paimon::Snapshot& snapshot,
                                  Traces& traces) {
  const std::vector<paimon::ManifestEntry> live = data.store().LiveEntries(snapshot);
  const std::map<lsm::BucketId, lsm::Entries> buckets = lsm::GroupByBucket(live);
  std::map<lsm::BucketId, std::vector<RowsInFile>> by_bucket;
  for (RowsInFile& file : traces.InFiles(live)) {
    by_bucket[lsm::BucketOf(file.entry)].push_back(std::move(file));
  }
  const std::vector selected(std::from_range, std::views::values(by_bucket));
  std::vector<Erasure> erasures(selected.size());
  ParallelFor(selected.size(), [&](size_t i) {
    const lsm::Entries& files = buckets.at(lsm::BucketOf(selected[i].front().entry));
    erasures[i] = BucketPlanner(data, files, selected[i]).Plan();
  });
  return erasures;
}

std::vector<paimon::IndexEntry> RewriteIndex(const paimon::Store& store,
                                             const paimon::Snapshot& snapshot,
                                             const std::vector<Erasure>& erasures,
                                             NewFiles& files) {
  std::map<lsm::BucketId, const Erasure*> by_bucket;
  for (const Erasure& erasure : erasures) {
    if (!erasure.hashes.empty()) by_bucket[erasure.bucket] = &erasure;
  }
  const std::vector<paimon::IndexEntry> before = paimon::ReadIndex(store, snapshot);
  std::vector<std::optional<paimon::IndexEntry>> after(before.begin(), before.end());
  ParallelFor(before.size(), [&](size_t i) {
    const auto erasure = by_bucket.find({before[i].partition, before[i].bucket});
    if (before[i].type != paimon::kHashIndex || erasure == by_bucket.end()) return;
    const auto is_gone = [&](int32_t hash) { return erasure->second->hashes.Contains(hash); };
    after[i] = WithoutHashes(store, before[i], is_gone, files);
  });
  std::vector<paimon::IndexEntry> index;
  for (std::optional<paimon::IndexEntry>& entry : after) {
    if (entry) index.push_back(*std::move(entry));
  }
  return index;
}

int64_t CountVisible(const std::vector<Erasure>& erasures) {
  return std::ranges::fold_left(std::views::transform(erasures, &Erasure::visible_rows), int64_t{0},
                                std::plus());
}

table::DeleteResult Attempt(const paimon::DataFiles& data, Traces& traces) {
  paimon::CommitRequest request{.replaces_index = true,
                                .base = data.store().LatestSnapshot(),
                                .isolation = paimon::Isolation::kTable};
  if (!request.base) return {};
  const std::vector<Erasure> erasures = PlanErasures(data, *request.base, traces);
  if (erasures.empty()) return {};
  std::vector<RowsInFile> victims;
  for (const Erasure& erasure : erasures) victims.append_range(erasure.files);
  std::ranges::sort(victims, std::greater(),
                    [](const auto& each) { return each.entry.file.file_size; });
  NewFiles files(data.store());
  std::vector<std::vector<paimon::ManifestEntry>> copies(victims.size());
  ParallelFor(victims.size(), [&](size_t i) {
    copies[i] = lsm::CopyWithout(data, victims[i].entry, *victims[i].rows);
    for (const paimon::ManifestEntry& copy : copies[i]) files.Add(data.paths().FilePath(copy));
  });
  request.added.append_range(std::views::join(copies));
  request.deleted.append_range(std::views::transform(victims, &RowsInFile::entry));
  request.index_added = RewriteIndex(data.store(), *request.base, erasures, files);
  request.properties["lakepact.purge"] =
      std::ranges::any_of(erasures, &Erasure::erases_deletes) ? "deletes" : "rows";
  return {.snapshot_id = files.Commit(data.schema(), request), .rows = CountVisible(erasures)};
}

}  // namespace

table::DeleteResult EraseKeys(const paimon::DataFiles& data, Traces& traces) {
  table::DeleteResult result;
  paimon::RedoIfStale(data.schema(), [&] { result = Attempt(data, traces); });
  return result;
}

int64_t CountKeysToErase(const paimon::DataFiles& data, Traces& traces) {
  const std::optional<paimon::Snapshot> snapshot = data.store().LatestSnapshot();
  return snapshot ? CountVisible(PlanErasures(data, *snapshot, traces)) : 0;
}

}  // namespace lakepact::upkeep
