#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "support/io/spill_file.h"

namespace lakepact::source {

/// Names a stream in messages and reports.
inline constexpr const char* kStreamName = "the Arrow stream";

/// Lets a stream be read more than once. It cuts the batches into slices as they are asked for, and
/// keeps them in memory, or all in a spill file once they pass a limit. Thread-safe.
class StreamBuffer {
 public:
  struct Slice {
    std::shared_ptr<arrow::RecordBatch> rows;
    int64_t first_row = 1;
  };

  StreamBuffer(std::shared_ptr<arrow::RecordBatchReader> batches, int64_t memory_limit);

  /// It has no rows if the stream ends before it. Once the stream has failed, each call throws the
  /// same Error, so that no reader takes the failure for the end.
  Slice Get(size_t index);

  /// Slices that are read from the stream after this can be got only once.
  void StopKeeping();

  /// The digest of each slice, in order. It reads the stream to its end, so no scan may be running.
  std::string Digests();

 private:
  enum class Place { kMemory, kMemoryUntilRead, kSpillFile, kGone };

  struct Entry {
    Place place = Place::kMemory;
    Slice slice;
    /// Where it lies in the spill file.
    int64_t offset = 0;
    int64_t size = 0;
    /// Set when the rows leave memory, if not before.
    std::string digest;
  };

  /// These three need the mutex. `ReadBatch` gives false at the end of the stream.
  bool ReadBatch();
  void Add(const std::shared_ptr<arrow::RecordBatch>& batch);
  void Spill(Entry& entry);

  std::mutex mutex_;
  /// Null after its end.
  std::shared_ptr<arrow::RecordBatchReader> batches_;
  std::exception_ptr failure_;
  int64_t free_memory_;
  bool keeps_ = true;
  int64_t next_row_ = 1;
  std::deque<Entry> entries_;
  std::optional<io::SpillFile> file_;
};

}  // namespace lakepact::source
