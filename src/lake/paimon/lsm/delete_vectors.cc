#include "lake/paimon/lsm/delete_vectors.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <deque>
#include <mutex>
#include <unordered_set>
#include <utility>

#include "lake/paimon/lsm/bucket.h"
#include "lake/paimon/lsm/key_join.h"
#include "lake/paimon/lsm/on_cluster.h"
#include "support/base/cluster_scope.h"
#include "support/base/parallel.h"

namespace lakepact::lsm {
namespace {

using EntrySpan = std::span<const paimon::ManifestEntry>;

bool OverlapsAny(const KeyedFile& file, const KeyedFiles& others) {
  return std::ranges::any_of(
      others, [&](const KeyedFile* other) { return other != &file && other->Overlaps(file); });
}

// The largest files of a section that share no key, and so need no comparing with each other.
KeyedFiles LargestDisjoint(KeyedFiles section) {
  std::ranges::stable_sort(section, std::greater(),
                           [](const KeyedFile* file) { return file->meta().row_count; });
  KeyedFiles chosen;
  for (const KeyedFile* file : section) {
    if (!OverlapsAny(*file, chosen)) chosen.push_back(file);
  }
  return chosen;
}

class DeleteVectorFinder {
 public:
  DeleteVectorFinder(const paimon::Store& store, const paimon::TableSchema& schema)
      : data_(store, schema), layout_(schema) {}

  // If `only_wins`, skips the files of `kept` that cannot supersede a row of `added`.
  DeleteVectors Find(EntrySpan kept, EntrySpan added, bool only_wins) {
    std::map<BucketId, Entries> kept_buckets = GroupByBucket(kept);
    for (const auto& [bucket, entries] : GroupByBucket(added)) {
      Entries& others = kept_buckets[bucket];
      if (only_wins) DropOlder(others, entries);
      PlanBucket(others, entries);
    }
    if (joins_.empty() && with_retractions_.empty()) return {};
    if (distributed::Cluster* const cluster = ClusterScope::cluster()) {
      return FindSupersededOn(*cluster, data_, kept, added, only_wins);
    }
    RunJoins();
    ParallelFor(with_retractions_.size(),
                [&](size_t i) { FindRetractions(*with_retractions_[i]); });
    for (auto& [name, positions] : vectors_) positions.runOptimize();
    return std::move(vectors_);
  }

 private:
  struct Join {
    KeyedFiles probes;
    KeyedFiles targets;
    int64_t rows = 0;
  };

  void DropOlder(Entries& others, const Entries& files) const {
    if (!layout_.order().version_columns.empty()) return;
    int64_t oldest = files.front()->file.min_sequence_number;
    for (const auto* entry : files) oldest = std::min(oldest, entry->file.min_sequence_number);
    std::erase_if(others,
                  [&](const auto* entry) { return entry->file.max_sequence_number < oldest; });
  }

  void PlanBucket(const Entries& kept, const Entries& added) {
    KeyedFiles all;
    for (const auto* entry : kept) all.push_back(&files_.emplace_back(*entry, layout_));
    const std::unordered_set<const KeyedFile*> is_kept(all.begin(), all.end());
    for (const auto* entry : added) {
      all.push_back(&files_.emplace_back(*entry, layout_));
      if (MayHaveRetractions(entry->file)) with_retractions_.push_back(entry);
    }
    for (const KeyedFiles& section : SplitIntoSections(std::move(all))) {
      Join join;
      for (const KeyedFile* file : section) {
        (is_kept.contains(file) ? join.targets : join.probes).push_back(file);
      }
      std::erase_if(join.targets,
                    [&](const auto* file) { return !OverlapsAny(*file, join.probes); });
      if (join.targets.empty()) {
        join.targets = LargestDisjoint(join.probes);
        std::erase_if(join.probes,
                      [&](const auto* file) { return std::ranges::contains(join.targets, file); });
      }
      join.rows = CountRows(join.probes) + CountRows(join.targets);
      if (!join.probes.empty()) joins_.push_back(std::move(join));
    }
  }

  // The largest start first, and each gets its share of the cores.
  void RunJoins() {
    std::ranges::sort(joins_, std::greater(), &Join::rows);
    int64_t total = 1;
    for (const Join& join : joins_) total += join.rows;
    ParallelFor(joins_.size(), [&](size_t i) {
      const Join& join = joins_[i];
      const auto workers = static_cast<int>(join.rows * CoreCount() / total) + 1;
      for (auto& [name, positions] :
           FindSuperseded(data_, layout_, join.probes, join.targets, workers)) {
        Add(name, positions);
      }
    });
  }

  void FindRetractions(const paimon::ManifestEntry& entry) {
    roaring::Roaring64Map positions;
    const auto stream = data_.Open(entry, {.fields = {paimon::ValueKindField()}}).ReadAll();
    while (const auto batch = stream->Next()) {
      const auto* kinds = batch->rows->column_data(0)->GetValues<int8_t>(1);
      for (int64_t row = 0; row < batch->rows->num_rows(); ++row) {
        if (IsRetraction(kinds[row]))
          positions.add(static_cast<uint64_t>(batch->first_position + row));
      }
    }
    if (!positions.isEmpty()) Add(entry.file.file_name, positions);
  }

  void Add(const std::string& name, const roaring::Roaring64Map& positions) {
    const std::scoped_lock lock(mutex_);
    vectors_[name] |= positions;
  }

  paimon::DataFiles data_;
  Layout layout_;
  std::deque<KeyedFile> files_;
  std::vector<Join> joins_;
  Entries with_retractions_;
  std::mutex mutex_;
  DeleteVectors vectors_;
};

}  // namespace

DeleteVectors FindDeleteVectors(const paimon::Store& store, const paimon::TableSchema& schema,
                                EntrySpan live) {
  return FindNewDeleteVectors(store, schema, {}, live);
}

DeleteVectors FindNewDeleteVectors(const paimon::Store& store, const paimon::TableSchema& schema,
                                   EntrySpan kept, EntrySpan added) {
  return DeleteVectorFinder(store, schema).Find(kept, added, /*only_wins=*/false);
}

DeleteVectors FindDeleteVectorsOf(const paimon::Store& store, const paimon::TableSchema& schema,
                                  EntrySpan files, EntrySpan others) {
  DeleteVectors vectors = DeleteVectorFinder(store, schema).Find(others, files, /*only_wins=*/true);
  for (const paimon::ManifestEntry& entry : others) vectors.erase(entry.file.file_name);
  return vectors;
}

}  // namespace lakepact::lsm
