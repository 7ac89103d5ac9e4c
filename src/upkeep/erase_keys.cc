#include "upkeep/erase_keys.h"

#include <arrow/record_batch.h>
#include <algorithm>
#include <bit>
#include <set>
#include <unordered_set>

#include "datafile/partitioner.h"
#include "lsm/key_range.h"
#include "lsm/rewrite.h"
#include "lsm/run_writer.h"
#include "paimon/buckets.h"
#include "paimon/hash_file.h"
#include "table/key_rows.h"
#include "upkeep/new_files.h"

namespace lakepact::upkeep {
namespace {

constexpr int64_t kMemoryLimit = int64_t{256} << 20;

class Eraser {
 public:
  Eraser(const paimon::DataFiles& data, const table::RowSelection& selection)
      : data_(data),
        selection_(selection),
        layout_(data.schema()),
        bucketing_(data.schema()),
        files_(data.store()) {}

  table::DeleteResult Run(Traces& traces) {
    request_.base = data_.store().LatestSnapshot();
    if (!request_.base) return {};
    const std::vector<paimon::ManifestEntry> live = data_.store().LiveEntries(*request_.base);
    std::set<lsm::BucketId> buckets;
    for (const auto& entry : traces.InFiles(live)) buckets.insert(lsm::BucketOf(entry));
    if (buckets.empty()) return {};
    request_.index_added = paimon::ReadIndex(data_.store(), *request_.base);
    for (const auto& [bucket, inputs] : lsm::GroupByBucket(live)) {
      if (buckets.contains(bucket)) Rewrite(bucket, inputs);
    }
    request_.properties["lakepact.purge"] = erased_deletes_ ? "deletes" : "rows";
    return {.snapshot_id = files_.Commit(data_.schema(), request_), .rows = rows_};
  }

 private:
  void Rewrite(const lsm::BucketId& bucket, const lsm::Entries& inputs) {
    const std::unordered_set<std::string> erased = SelectedKeys(inputs);
    std::vector<int32_t> hashes;
    const auto keep = [&](std::shared_ptr<arrow::RecordBatch> rows) {
      datafile::Batch batch{.rows = std::move(rows)};
      batch.Drop(RowsToErase(*batch.rows, erased));
      if (bucketing_.mode == paimon::BucketMode::kDynamic) {
        hashes.append_range(
            table::HashKeys(*batch.rows, bucketing_.hashed_columns, data_.schema().fields));
      }
      return batch.rows;
    };
    const lsm::Rewrite rewrite{.inputs = inputs,
                               .level = lsm::TopLevel(data_.schema().options),
                               .drop_retractions = true,
                               .keep = keep};
    for (paimon::ManifestEntry& entry : lsm::RewriteFiles(data_, rewrite, kMemoryLimit)) {
      files_.Add(data_.paths().FilePath(entry));
      request_.added.push_back(std::move(entry));
    }
    for (const paimon::ManifestEntry* entry : inputs) request_.deleted.push_back(*entry);
    ReplaceHashes(bucket, std::move(hashes));
  }

  // Of the selected versions. A tombstone for one of these keys may be all that is left of it.
  std::unordered_set<std::string> SelectedKeys(const lsm::Entries& inputs) const {
    std::unordered_set<std::string> keys;
    const auto has_retractions = [](const auto* entry) {
      return lsm::MayHaveRetractions(entry->file);
    };
    if (std::ranges::none_of(inputs, has_retractions)) return keys;
    for (const paimon::ManifestEntry* entry : inputs) {
      const auto stream = data_.Open(*entry, {.fields = data_.schema().fields}).ReadAll();
      while (const std::optional<datafile::Batch> batch = stream->Next()) {
        for (const int32_t row : selection_.matching(*batch->rows))
          keys.insert(KeyOf(*batch->rows, row));
      }
    }
    return keys;
  }

  std::string KeyOf(const arrow::RecordBatch& rows, int64_t row) const {
    return datafile::PartitionKey(lsm::KeyAt(rows, layout_.order().key_columns, row));
  }

  columnar::Rows RowsToErase(const arrow::RecordBatch& rows,
                             const std::unordered_set<std::string>& erased) {
    const std::span<const int8_t> kinds = table::KindsOf(layout_, rows);
    const columnar::Rows selected = selection_.matching(rows);
    columnar::Rows tombstones;
    for (int32_t row = 0; row < std::ssize(kinds) && !erased.empty(); ++row) {
      if (lsm::IsRetraction(kinds[row]) && erased.contains(KeyOf(rows, row)))
        tombstones.push_back(row);
    }
    columnar::Rows all = columnar::Union(selected, tombstones);
    const auto live =
        std::ranges::count_if(all, [&](int32_t row) { return !lsm::IsRetraction(kinds[row]); });
    rows_ += live;
    erased_deletes_ = erased_deletes_ || live < std::ssize(all);
    return all;
  }

  // A short key can be worked out from its hash.
  void ReplaceHashes(const lsm::BucketId& bucket, std::vector<int32_t> hashes) {
    std::erase_if(request_.index_added, [&](const paimon::IndexEntry& entry) {
      return entry.type == paimon::kHashIndex &&
             lsm::BucketId(entry.partition, entry.bucket) == bucket;
    });
    if (hashes.empty()) return;
    std::ranges::sort(hashes);
    hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
    for (int32_t& hash : hashes) hash = std::byteswap(hash);
    const std::string_view bytes(reinterpret_cast<const char*>(hashes.data()), hashes.size() * 4);
    request_.index_added.push_back(paimon::NewHashIndexEntry(bucket.first, bucket.second, bytes));
    const std::string path = paimon::IndexFilePath(data_.store(), request_.index_added.back());
    files_.Add(path);
    data_.store().fs().WriteNew(path, bytes);
  }

  const paimon::DataFiles& data_;
  const table::RowSelection& selection_;
  lsm::Layout layout_;
  paimon::Bucketing bucketing_;
  NewFiles files_;
  paimon::CommitRequest request_{.replaces_index = true, .isolation = paimon::Isolation::kTable};
  int64_t rows_ = 0;
  bool erased_deletes_ = false;
};

}  // namespace

table::DeleteResult EraseKeys(const paimon::DataFiles& data, const table::RowSelection& selection,
                              Traces& traces) {
  table::DeleteResult result;
  paimon::RedoIfStale(data.schema(), [&] { result = Eraser(data, selection).Run(traces); });
  return result;
}

}  // namespace lakepact::upkeep
