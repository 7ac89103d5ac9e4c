#pragma once

// Rows that the calling program supplies as Arrow batches.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>

#include "sources/source.h"

namespace lakepact::source {

struct ArrowStream {
  /// It is read once, by one thread at a time, as the rows are needed.
  std::shared_ptr<arrow::RecordBatchReader> batches;
  /// The caller holds all the rows in memory anyway, so keeping the batches costs nothing.
  bool is_in_memory = false;
};

/// Reads no batch yet. For a later scan, the source keeps the batches in a share of `memory_limit`,
/// or else in a private, encrypted file. After `ExpectLastScan` it keeps none. Throws Error with
/// kCorrupt if a column's name is repeated. Scans throw Error with kIo if the stream fails.
std::unique_ptr<Source> OpenArrowStream(const ArrowStream& stream, int64_t memory_limit);

}  // namespace lakepact::source
