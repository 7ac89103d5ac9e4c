#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/table/key_plan.h"

namespace lakepact::table {

/// One attempt to change a key table: rows with buckets and sequence numbers that are right for the
/// snapshot `base`. Destroying it removes its files, unless they are kept.
class KeyChange {
 public:
  /// `plan` must outlive the change.
  KeyChange(const KeyPlan& plan, bool overwrite, std::optional<paimon::Snapshot> base);
  KeyChange(const KeyChange&) = delete;
  KeyChange& operator=(const KeyChange&) = delete;
  ~KeyChange();

  const std::optional<paimon::Snapshot>& base() const { return base_; }
  /// The live files at `base` of the partitions that are not replaced so far.
  std::vector<paimon::ManifestEntry> RemainingFiles() const;
  bool overwrites() const { return overwrite_; }

  /// Thread-safe. Takes a `Chunker`'s chunk, either of versioned rows, which go where their hash
  /// says, or of placed rows (see key_rows.h).
  void Add(arrow::RecordBatchVector chunk);

  /// Makes an overwrite replace a partition, even if none of the rows for it turns out to count.
  void Replace(const std::vector<Datum>& values);

  /// Writes the data and index files, durably. Call it once.
  paimon::CommitRequest Finish();

  /// Hands the rows on to another attempt.
  void Replay(Chunker& next);

  void KeepFiles(bool keep) { keep_files_ = keep; }

 private:
  struct StoredBucket {
    int64_t rows = 0;
    int total_buckets = -1;
  };

  /// Chunks that share one pass over the hash index.
  struct Waiting {
    arrow::RecordBatchVector chunks;
    std::vector<int32_t> hashes;
    int64_t bytes = 0;
  };

  struct Partition {
    /// At the base snapshot.
    std::map<int, StoredBucket> buckets;
    std::vector<paimon::IndexEntry> index_files;

    /// Guards the rest.
    std::mutex mutex;
    /// Set once the change touches it.
    std::optional<std::vector<Datum>> values;
    bool replaced = false;
    std::optional<paimon::HashIndex> index;
    Waiting waiting;
    std::optional<paimon::BucketFiller> filler;
  };

  void AddPartition(std::vector<Datum> values, BatchPtr rows);
  void AddByHash(const std::string& key, Partition& partition, BatchPtr rows);
  /// Unlocks `lock`, which holds the partition's mutex.
  void SortWaiting(const std::string& key, Partition& partition, std::unique_lock<std::mutex> lock);
  void PlaceNewKeys(Partition& partition, std::vector<int>& buckets) const;
  void CheckBuckets(const Partition& partition) const;
  bool IsLifted(const Partition& partition, int bucket) const;
  BatchPtr Numbered(const BatchPtr& rows, int64_t first) const;
  void WriteBucket(const Sorter::Place& place, int64_t memory_limit,
                   paimon::CommitRequest& request);
  void WriteIndex(const std::string& key, const Partition& partition,
                  paimon::CommitRequest& request);

  const KeyPlan& plan_;
  bool overwrite_;
  std::optional<paimon::Snapshot> base_;
  std::vector<paimon::ManifestEntry> stored_files_;
  /// Above every stored sequence number.
  int64_t next_number_;
  /// Where each bucket's numbers start, unless they follow from the rows' arrival.
  int64_t clock_;
  std::atomic<bool> has_deletes_ = false;
  std::atomic<int64_t> rows_ = 0;
  std::atomic<int64_t> waiting_bytes_ = 0;
  Sorter sorter_;
  std::mutex mutex_;
  /// By serialized value.
  std::map<std::string, Partition> partitions_;
  std::vector<std::string> paths_;
  bool keep_files_ = false;
};

}  // namespace lakepact::table
