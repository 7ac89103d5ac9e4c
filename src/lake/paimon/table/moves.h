#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <span>

#include "lake/paimon/table/stored_versions.h"

namespace lakepact::table {

/// For a table whose key lacks a partition column. `rows` are versioned, one for each key, and
/// `current` has the row of `stored` for each. Returns placed rows: each goes to its key's bucket
/// if it stays in that partition, and otherwise leaves a tombstone there.
arrow::RecordBatchVector PlaceAcrossPartitions(const KeyPlan& plan, const BatchPtr& rows,
                                               const StoredVersions& stored,
                                               std::span<const int32_t> current);

}  // namespace lakepact::table
