#include "lake/paimon/table/moves.h"

#include <arrow/record_batch.h>
#include <utility>

#include "lake/paimon/table/columns.h"
#include "lake/paimon/table/key_rows.h"
#include "support/columnar/reorder.h"

namespace lakepact::table {
namespace {

// Some of the written rows, each with a bucket.
struct Placement {
  std::vector<int32_t> rows;
  std::vector<int> buckets;

  void Add(int32_t row, int bucket) {
    rows.push_back(row);
    buckets.push_back(bucket);
  }
};

// The tombstones for keys that leave their partition. Each has the key, the ordering columns and
// the sequence number of the row that replaces the stored one.
BatchPtr Tombstones(const KeyPlan& plan, BatchPtr rows, const StoredVersions& stored,
                    std::span<const int32_t> left, const std::vector<int>& partition_columns) {
  const paimon::TableSchema& schema = plan.binding.schema;
  for (const int column : partition_columns) {
    rows = WithColumn(*rows, column, columnar::Reorder(*stored.rows->column(column), left));
  }
  const BatchPtr tombstones = TombstonesOf(schema, plan.layout, *rows);
  return WithColumn(*tombstones, plan.layout.sequence_column(),
                    rows->column(plan.layout.sequence_column()));
}

}  // namespace

arrow::RecordBatchVector PlaceAcrossPartitions(const KeyPlan& plan, const BatchPtr& rows,
                                               const StoredVersions& stored,
                                               std::span<const int32_t> current) {
  if (!stored.rows) return {WithBuckets(*rows, std::vector(current.size(), kNewKey))};
  const paimon::TableSchema& schema = plan.binding.schema;
  // Unlike keys, partition values may be null.
  const lsm::RowOrder by_partition{.version_columns =
                                       ColumnIndexes(schema.fields, schema.partition_keys)};
  const lsm::Versions new_partitions(*rows, by_partition);
  const lsm::Versions old_partitions(*stored.rows, by_partition);
  const std::span<const int8_t> kinds = KindsOf(plan.layout, *rows);
  const std::span<const int8_t> old_kinds = KindsOf(plan.layout, *stored.rows);
  Placement whole;
  Placement leaving;
  std::vector<int32_t> left;
  for (int32_t row = 0; row < std::ssize(current); ++row) {
    const int32_t old = current[row];
    if (old == StoredVersions::kNone) {
      whole.Add(row, kNewKey);
      continue;
    }
    const bool deletes = kinds[row] == std::to_underlying(lsm::RowKind::kDelete);
    if (!deletes && std::is_eq(old_partitions.Compare(old, new_partitions, row))) {
      whole.Add(row, stored.buckets[old]);
      continue;
    }
    if (!deletes) whole.Add(row, kNewKey);
    if (deletes || old_kinds[old] != std::to_underlying(lsm::RowKind::kDelete)) {
      leaving.Add(row, stored.buckets[old]);
      left.push_back(old);
    }
  }
  arrow::RecordBatchVector placed;
  if (!left.empty()) {
    const BatchPtr tombstones =
        Tombstones(plan, TakeRows(*rows, leaving.rows), stored, left, by_partition.version_columns);
    placed.push_back(WithBuckets(*tombstones, std::move(leaving.buckets)));
  }
  if (!whole.rows.empty()) {
    const BatchPtr kept = whole.rows.size() == current.size() ? rows : TakeRows(*rows, whole.rows);
    placed.push_back(WithBuckets(*kept, std::move(whole.buckets)));
  }
  return placed;
}

}  // namespace lakepact::table
