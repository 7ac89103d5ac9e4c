#pragma once

// Makes the rows that a write sorts. They are versioned rows (see `lsm::Layout`) whose sequence
// number is, until they are written, their position in the input.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/lsm/layout.h"
#include "lake/rows/columns.h"
#include "lake/rows/sorter.h"
#include "schemas/paimon/schema.h"

namespace lakepact::table {

BatchPtr WithVersions(const lsm::Layout& layout, const arrow::RecordBatch& values,
                      std::vector<int64_t> numbers, lsm::RowKind kind);

/// `rows` with other values in one column.
BatchPtr WithColumn(const arrow::RecordBatch& rows, int column,
                    const std::shared_ptr<arrow::Array>& values);

/// Versioned rows with other sequence numbers.
BatchPtr WithNumbers(const lsm::Layout& layout, const arrow::RecordBatch& rows,
                     std::vector<int64_t> numbers);

/// The sequence number of each row, valid as long as `rows` is.
std::span<const int64_t> NumbersOf(const lsm::Layout& layout, const arrow::RecordBatch& rows);

/// The `_VALUE_KIND` of each row, valid as long as `rows` is.
std::span<const int8_t> KindsOf(const lsm::Layout& layout, const arrow::RecordBatch& rows);

/// The columns that a tombstone needs: the primary key and those that order changes.
std::vector<std::string> TombstoneColumns(const paimon::TableSchema& schema);

/// Stands for a bucket that is yet to be chosen.
inline constexpr int kNewKey = -1;

/// "Placed rows": versioned rows, and then the bucket of each as an int32 column.
BatchPtr WithBuckets(const arrow::RecordBatch& rows, std::vector<int> buckets);

/// Versioned rows that delete the `stored` rows. Those have, by name, at least the
/// `TombstoneColumns` and the partition columns.
BatchPtr TombstonesOf(const paimon::TableSchema& schema, const lsm::Layout& layout,
                      const arrow::RecordBatch& stored);

/// Java's hash of the `columns` of each row.
std::vector<int32_t> HashKeys(const arrow::RecordBatch& rows, std::span<const int> columns,
                              const std::vector<DataField>& fields);

}  // namespace lakepact::table
