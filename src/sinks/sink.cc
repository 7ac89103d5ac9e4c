#include "sinks/sink.h"

#include <atomic>
#include <utility>

#include "formats/datafile/partitioner.h"
#include "support/base/parallel.h"

namespace lakepact::sink {

void AddFile(std::vector<Datum> values, std::function<int64_t()> counter, StoredPartitions& all) {
  StoredPartition& partition = all[datafile::PartitionKey(values)];
  partition.values = std::move(values);
  partition.counters.push_back(std::move(counter));
}

int64_t CountRows(const StoredPartition& partition) {
  std::atomic<int64_t> rows = 0;
  ParallelFor(partition.counters.size(), [&](size_t i) { rows += partition.counters[i](); });
  return rows;
}

int64_t CountUnlessDamaged(int64_t fallback, const std::function<int64_t()>& count) {
  try {
    return count();
  } catch (const Error& error) {
    if (error.code() != codes::kCorrupt && error.code() != codes::kNotFound) throw;
    return fallback;
  }
}

}  // namespace lakepact::sink
