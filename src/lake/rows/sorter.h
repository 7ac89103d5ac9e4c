#pragma once

#include <arrow/type_fwd.h>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/rows/merge.h"
#include "support/base/parallel.h"
#include "support/io/spill_file.h"

namespace lakepact::table {

using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

/// The rows at `indexes`, in that order.
BatchPtr TakeRows(const arrow::RecordBatch& batch, std::span<const int32_t> indexes);

/// Collects batches until they are worth sorting together.
class Chunker {
 public:
  /// `consume` is called on the thread that fills a chunk, and so on several at once.
  /// `threads` is how many add to it.
  Chunker(int64_t memory_limit, std::function<void(arrow::RecordBatchVector)> consume,
          int threads = CoreCount());

  /// Thread-safe.
  void Add(const BatchPtr& batch);
  /// Adds every batch of `run`.
  void Drain(const lsm::RunStream& run);
  void Flush();

 private:
  int64_t chunk_bytes_;
  std::function<void(arrow::RecordBatchVector)> consume_;
  std::mutex mutex_;
  arrow::RecordBatchVector batches_;
  int64_t bytes_ = 0;
};

/// Sorts the rows of each bucket by key, and keeps the newest of each. Holds a quarter of its
/// memory limit in rows, and the rest on the local disk.
class Sorter {
 public:
  struct Place {
    std::string partition;
    int bucket = 0;
    auto operator<=>(const Place&) const = default;
  };

  Sorter(lsm::RowOrder order, int64_t memory_limit)
      : order_(std::move(order)), memory_limit_(memory_limit) {}

  /// Thread-safe. `buckets` has one for each row, or is empty for bucket 0.
  void Add(const std::string& partition, const BatchPtr& rows, std::span<const int> buckets);

  /// Call these after the last `Add`.
  bool has_spilled() const { return spill_.has_value(); }
  std::vector<Place> places() const;
  /// May be repeated, and called for different places at once. The sorter outlives the stream.
  /// `drop_retractions` is as in `lsm::MergeOptions`.
  lsm::RunStream Read(const Place& place, std::optional<int> drop_retractions = std::nullopt);

 private:
  /// Some rows of a run: in memory, or else in the spill file.
  struct Block {
    BatchPtr rows;
    int64_t offset = 0;
    int64_t size = 0;
  };
  using Run = std::vector<Block>;

  /// Adds `rows` to the end of `run`.
  void Store(const BatchPtr& rows, Run& run);
  Block Spill(const BatchPtr& rows, int64_t bytes);
  BatchPtr Load(const Block& block) const;
  lsm::RunStream Merge(std::span<const Run> runs, std::optional<int> drop_retractions) const;

  lsm::RowOrder order_;
  int64_t memory_limit_;
  std::mutex mutex_;
  int64_t held_bytes_ = 0;
  std::optional<io::SpillFile> spill_;
  std::map<Place, std::vector<Run>> runs_;
};

}  // namespace lakepact::table
