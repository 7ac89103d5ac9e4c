#pragma once

#include <arrow/type_fwd.h>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lakepact/datum.h"

namespace lakepact::datafile {

struct PartitionRows {
  std::vector<Datum> partition;
  std::shared_ptr<arrow::RecordBatch> rows;
};

/// One batch with the rows of `batches`, of which there are some, and no dictionary of which holds
/// a null.
std::shared_ptr<arrow::RecordBatch> Join(arrow::RecordBatchVector batches);

/// Splits rows, of which there are some, by the values of `columns`, and keeps their order. The
/// parts share no memory except dictionaries, so dropping one frees its rows.
std::vector<PartitionRows> SplitByPartition(arrow::RecordBatchVector batches,
                                            std::span<const int> columns);

/// Bytes that are equal exactly for equal partitions. NaN equals NaN.
std::string PartitionKey(std::span<const Datum> partition);

}  // namespace lakepact::datafile
