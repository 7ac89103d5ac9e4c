#include "lake/paimon/table/key_change.h"

#include <arrow/array/data.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>
#include <algorithm>
#include <tuple>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "lake/paimon/hash_file.h"
#include "lake/paimon/lsm/clock.h"
#include "lake/paimon/lsm/run_writer.h"
#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/index_check.h"
#include "lake/paimon/table/key_rows.h"
#include "support/base/parallel.h"
#include "support/columnar/status.h"
#include "support/io/cleanup.h"

namespace lakepact::table {
namespace {

// A pass over the hash index counts as cheap if it reads at most this many stored hashes for each
// written row. Sorting the row costs more.
constexpr int64_t kCheapPass = 32;
constexpr int64_t kRowsOfSmallFile = 100'000;
constexpr int64_t kLeastToRelease = 16 << 20;

}  // namespace

KeyChange::KeyChange(const KeyPlan& plan, bool overwrite, std::optional<paimon::Snapshot> base)
    : plan_(plan),
      overwrite_(overwrite),
      base_(std::move(base)),
      stored_files_(base_ ? plan.binding.store.LiveEntries(*base_)
                          : std::vector<paimon::ManifestEntry>()),
      next_number_(lsm::NumberAfter(stored_files_)),
      clock_(lsm::ReadClock(next_number_)),
      sorter_(plan.layout.order(), plan.memory_limit) {
  if (!base_) return;
  const paimon::Store& store = plan.binding.store;
  for (const paimon::ManifestEntry& entry : stored_files_) {
    StoredBucket& bucket = partitions_[entry.partition].buckets[entry.bucket];
    bucket.rows += entry.file.row_count;
    bucket.total_buckets = entry.total_buckets;
  }
  for (const paimon::IndexEntry& entry : paimon::ReadIndex(store, *base_)) {
    if (entry.type == paimon::kHashIndex) partitions_[entry.partition].index_files.push_back(entry);
  }
}

KeyChange::~KeyChange() {
  if (keep_files_) return;
  for (const std::string& path : paths_) io::TryDelete(plan_.binding.store.fs(), path);
}

void KeyChange::Add(arrow::RecordBatchVector chunk) {
  if (chunk.empty()) return;
  const paimon::TableSchema& schema = plan_.binding.schema;
  for (datafile::PartitionRows& part : datafile::SplitByPartition(
           std::move(chunk), ColumnIndexes(schema.fields, schema.partition_keys))) {
    AddPartition(std::move(part.partition), std::move(part.rows));
  }
}

void KeyChange::Replace(const std::vector<Datum>& values) {
  plan_.scope.Require(values);
  Partition& partition =
      partitions_[paimon::SerializeRow(values, plan_.binding.paths.partition_types())];
  partition.values = values;
  partition.replaced = true;
}

std::vector<paimon::ManifestEntry> KeyChange::RemainingFiles() const {
  std::vector<paimon::ManifestEntry> files = stored_files_;
  if (!overwrite_) return files;
  std::erase_if(files, [&](const paimon::ManifestEntry& entry) {
    return partitions_.at(entry.partition).replaced ||
           plan_.scope.Names(
               paimon::DeserializeRow(entry.partition, plan_.binding.paths.partition_types()));
  });
  return files;
}

void KeyChange::AddPartition(std::vector<Datum> values, BatchPtr rows) {
  rows_ += rows->num_rows();
  const auto deletes = std::ranges::count_if(KindsOf(plan_.layout, *rows), lsm::IsRetraction);
  if (deletes > 0) has_deletes_ = true;
  // The tombstones of moved keys may lie in any partition.
  const bool is_target = deletes < rows->num_rows() || !plan_.moves_keys();
  if (is_target) plan_.scope.Require(values);
  const std::string key = paimon::SerializeRow(values, plan_.binding.paths.partition_types());
  std::unique_lock lock(mutex_);
  Partition& partition = partitions_[key];
  lock = std::unique_lock(partition.mutex);
  partition.replaced |= overwrite_ && (is_target || plan_.scope.Names(values));
  partition.values = std::move(values);
  lock.unlock();

  const int last = plan_.layout.kind_column() + 1;
  if (rows->num_columns() == last) return AddByHash(key, partition, std::move(rows));
  std::vector<int> buckets(std::from_range,
                           std::span(rows->column_data(last)->GetValues<int>(1), rows->num_rows()));
  PlaceNewKeys(partition, buckets);
  sorter_.Add(key, columnar::Unwrap(rows->RemoveColumn(last)), buckets);
}

void KeyChange::AddByHash(const std::string& key, Partition& partition, BatchPtr rows) {
  const paimon::Bucketing& bucketing = plan_.bucketing;
  std::vector<int32_t> hashes =
      HashKeys(*rows, bucketing.hashed_columns, plan_.binding.schema.fields);
  std::unique_lock lock(partition.mutex);
  if (!overwrite_ && !partition.index) CheckBuckets(partition);
  if (bucketing.mode == paimon::BucketMode::kFixed) {
    lock.unlock();
    for (int32_t& hash : hashes) hash = paimon::FixedBucket(hash, bucketing.count);
    return sorter_.Add(key, rows, hashes);
  }
  if (!partition.index) {
    if (overwrite_) partition.index_files.clear();
    if (base_)
      CheckHashFilesWithoutChecksum(plan_.binding.store, plan_.binding.schema, *base_,
                                    partition.index_files);
    partition.index.emplace(plan_.binding.store, bucketing, partition.index_files,
                            plan_.share.LaneIn(key), plan_.memory_limit / 32);
  }
  Waiting& waiting = partition.waiting;
  const int64_t bytes = columnar::Unwrap(arrow::util::ReferencedBufferSize(*rows));
  waiting.chunks.push_back(std::move(rows));
  waiting.hashes.append_range(hashes);
  waiting.bytes += bytes;
  const bool is_full = (waiting_bytes_ += bytes) >= plan_.memory_limit / 3;
  if (is_full || partition.index->size() <= kCheapPass * std::ssize(waiting.hashes)) {
    SortWaiting(key, partition, std::move(lock));
  }
}

void KeyChange::SortWaiting(const std::string& key, Partition& partition,
                            std::unique_lock<std::mutex> lock) {
  Waiting waiting = std::exchange(partition.waiting, {});
  waiting_bytes_ -= waiting.bytes;
  const std::vector<int> buckets = partition.index->Assign(waiting.hashes);
  lock.unlock();
  for (std::span rest(buckets); BatchPtr& rows : waiting.chunks) {
    const int64_t count = rows->num_rows();
    sorter_.Add(key, std::exchange(rows, nullptr), rest.first(count));
    rest = rest.subspan(count);
  }
}

// Otherwise a key could get a second row in another bucket, and nothing would notice.
void KeyChange::CheckBuckets(const Partition& partition) const {
  const int count = plan_.bucketing.count;
  for (const auto& [number, bucket] : partition.buckets) {
    if (count > 0
            ? bucket.total_buckets == count
            : std::ranges::contains(partition.index_files, number, &paimon::IndexEntry::bucket)) {
      continue;
    }
    throw Error(codes::kUnsupported,
                fmt::format("cannot merge into {}: {}",
                            plan_.binding.paths.BucketDirectory(*partition.values, number),
                            count > 0 ? fmt::format("its rows were spread over {} buckets, not {}",
                                                    bucket.total_buckets, count)
                                      : "it has rows but no hash index"),
                count > 0 ? "overwrite the partition with all of its rows"
                          : "rebuild it with: lakepact table repair");
  }
}

void KeyChange::PlaceNewKeys(Partition& partition, std::vector<int>& buckets) const {
  const std::scoped_lock lock(partition.mutex);
  if (!partition.filler) {
    partition.filler.emplace(plan_.bucketing);
    for (const auto& [number, bucket] : partition.buckets) {
      partition.filler->Count(number, bucket.rows);
    }
  }
  for (int& bucket : buckets) {
    if (bucket == kNewKey) bucket = partition.filler->Next();
  }
}

// Whether the bucket's rows go straight to the top level, and so without tombstones.
bool KeyChange::IsLifted(const Partition& partition, int bucket) const {
  if (partition.replaced) return true;
  if (partition.buckets.contains(bucket)) return false;
  // The top level holds no tombstones, and a tombstone is still needed to defeat an older change
  // that arrives later.
  if (has_deletes_) return false;
  // Java's publisher shows only the top level in the Iceberg view, so it would show a part of this
  // commit without the rest.
  return stored_files_.empty() ||
         !plan_.binding.schema.options.contains("metadata.iceberg.storage");
}

// Gives the rows their sequence numbers. If a writer that began later has committed first, the
// numbers of their arrival would be too low, so they count as arriving now.
BatchPtr KeyChange::Numbered(const BatchPtr& rows, int64_t first) const {
  if (plan_.replays) return rows;
  if (plan_.arrivals.empty() || plan_.arrivals.front().first < next_number_) {
    return WithNumbers(plan_.layout, *rows, CountFrom(first, rows->num_rows()));
  }
  std::vector<int64_t> numbers(std::from_range, NumbersOf(plan_.layout, *rows));
  for (int64_t& number : numbers) number = plan_.NumberOf(number);
  return WithNumbers(plan_.layout, *rows, std::move(numbers));
}

void KeyChange::WriteBucket(const Sorter::Place& place, int64_t memory_limit,
                            paimon::CommitRequest& request) {
  const Binding& binding = plan_.binding;
  const Partition& partition = partitions_.at(place.partition);
  const bool lifted = IsLifted(partition, place.bucket);
  int64_t sequence = clock_;
  paimon::TableSchema schema = binding.schema;
  schema.options = binding.write_options;
  lsm::RunWriter writer(binding.store, schema,
                        {.partition = place.partition,
                         .bucket = place.bucket,
                         .total_buckets = plan_.bucketing.count,
                         .level = lifted ? lsm::TopLevel(schema.options) : 0},
                        memory_limit);
  const lsm::RunStream run = sorter_.Read(
      place, lifted && has_deletes_ ? std::optional(plan_.layout.kind_column()) : std::nullopt);
  int64_t bytes_read = 0;
  while (const BatchPtr rows = run()) {
    writer.Write(Numbered(rows, sequence));
    sequence += rows->num_rows();
    if (!sorter_.has_spilled()) continue;
    // The allocator keeps what the encoders free for some time, so without this the peak would
    // depend on the machine's speed.
    bytes_read += columnar::Unwrap(arrow::util::ReferencedBufferSize(*rows));
    if (bytes_read < std::max(memory_limit / 2, kLeastToRelease)) continue;
    bytes_read = 0;
    arrow::default_memory_pool()->ReleaseUnused();
  }
  std::vector<paimon::ManifestEntry> files = writer.Finish();
  const std::scoped_lock lock(mutex_);
  for (paimon::ManifestEntry& file : files) {
    paths_.push_back(binding.paths.FilePath(file));
    request.added.push_back(std::move(file));
  }
}

void KeyChange::WriteIndex(const std::string& key, const Partition& partition,
                           paimon::CommitRequest& request) {
  const paimon::Store& store = plan_.binding.store;
  partition.index->ForEachChanged([&](int bucket, std::string_view hashes) {
    paimon::IndexEntry entry = paimon::NewHashIndexEntry(key, bucket, hashes);
    const std::string path = paimon::IndexFilePath(store, entry);
    std::unique_lock lock(mutex_);
    request.index_added.push_back(std::move(entry));
    paths_.push_back(path);
    lock.unlock();
    store.fs().WriteNew(path, hashes);
  });
}

paimon::CommitRequest KeyChange::Finish() {
  paimon::CommitRequest request{.base = base_, .isolation = plan_.IsolationOf(overwrite_)};
  std::vector<std::function<void()>> tasks;
  for (auto& [key, partition] : partitions_) {
    if (partition.waiting.chunks.empty()) continue;
    tasks.emplace_back([&] { SortWaiting(key, partition, std::unique_lock(partition.mutex)); });
  }
  ParallelFor(tasks.size(), [&](size_t i) { tasks[i](); });
  tasks.clear();
  // The writers' threads cannot reuse what the readers' have freed.
  if (sorter_.has_spilled()) arrow::default_memory_pool()->ReleaseUnused();

  const std::vector<Sorter::Place> places = sorter_.places();
  // Small files mostly wait for the disk, so they take more threads to keep the cores busy.
  const bool are_small = std::ssize(places) > int64_t{8} * CoreCount() &&
                         rows_ / std::ssize(places) < kRowsOfSmallFile;
  const int workers = CoreCount() * (are_small ? 2 : 1);
  const int64_t share =
      plan_.memory_limit / 2 / std::clamp<int64_t>(std::ssize(places), 1, workers);
  tasks.reserve(places.size());
  for (const Sorter::Place& place : places) {
    tasks.emplace_back([&] { WriteBucket(place, share, request); });
  }
  std::vector<std::vector<Datum>> replaced;
  for (const auto& [key, partition] : partitions_) {
    if (partition.index) tasks.emplace_back([&] { WriteIndex(key, partition, request); });
    if (partition.replaced) replaced.push_back(*partition.values);
  }
  ParallelFor(tasks.size(), [&](size_t i) { tasks[i](); }, workers);
  std::ranges::stable_sort(request.added, {}, [](const paimon::ManifestEntry& entry) {
    return std::tie(entry.partition, entry.bucket);
  });
  if (overwrite_) request.replaced = plan_.scope.Replaced(replaced);
  return request;
}

void KeyChange::Replay(Chunker& next) {
  const std::vector<Sorter::Place> places = sorter_.places();
  ParallelFor(places.size(), [&](size_t i) { next.Drain(sorter_.Read(places[i])); });
}

}  // namespace lakepact::table
