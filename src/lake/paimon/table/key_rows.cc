#include "lake/paimon/table/key_rows.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <optional>
#include <utility>

#include "formats/datafile/dictionary.h"
#include "lake/paimon/buckets.h"
#include "lake/paimon/row_writer.h"
#include "lake/rows/change_order.h"
#include "lake/rows/conform.h"
#include "schemas/arrow/types.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"
#include "support/columnar/values.h"

namespace lakepact::table {
namespace {

template <typename ArrayType, typename T>
columnar::ArrayPtr ArrayOf(std::vector<T> values) {
  const int64_t length = std::ssize(values);
  return std::make_shared<ArrayType>(length, arrow::Buffer::FromVector(std::move(values)));
}

// One column of a key, read without a look at its type for every row.
class KeyColumn {
 public:
  KeyColumn(const columnar::ArrayPtr& values, const DataType& type)
      : values_(datafile::Decode(values)), type_(&type) {
    if (IsText(type) || IsBytes(type)) bytes_.emplace(*values_);
    if (values_->type_id() == arrow::Type::INT64) longs_ = values_->data()->GetValues<int64_t>(1);
  }

  void Write(int64_t row, paimon::RowWriter& writer) const {
    if (bytes_) return writer.AddBytes((*bytes_)[row]);
    writer.Add(longs_ != nullptr ? Datum(longs_[row]) : columnar::DatumAt(*values_, row), *type_);
  }

 private:
  columnar::ArrayPtr values_;
  const DataType* type_;
  std::optional<columnar::ValueBytes> bytes_;
  const int64_t* longs_ = nullptr;
};

}  // namespace

BatchPtr WithVersions(const lsm::Layout& layout, const arrow::RecordBatch& values,
                      std::vector<int64_t> numbers, lsm::RowKind kind) {
  return layout.Versioned(
      values, ArrayOf<arrow::Int64Array>(std::move(numbers)),
      ArrayOf<arrow::Int8Array>(std::vector<int8_t>(values.num_rows(), std::to_underlying(kind))));
}

BatchPtr WithColumn(const arrow::RecordBatch& rows, int column,
                    const std::shared_ptr<arrow::Array>& values) {
  const auto field = rows.schema()->field(column)->WithType(values->type());
  return columnar::Unwrap(rows.SetColumn(column, field, values));
}

BatchPtr WithNumbers(const lsm::Layout& layout, const arrow::RecordBatch& rows,
                     std::vector<int64_t> numbers) {
  return WithColumn(rows, layout.sequence_column(), ArrayOf<arrow::Int64Array>(std::move(numbers)));
}

std::span<const int64_t> NumbersOf(const lsm::Layout& layout, const arrow::RecordBatch& rows) {
  return {rows.column_data(layout.sequence_column())->GetValues<int64_t>(1),
          static_cast<size_t>(rows.num_rows())};
}

std::span<const int8_t> KindsOf(const lsm::Layout& layout, const arrow::RecordBatch& rows) {
  return {rows.column_data(layout.kind_column())->GetValues<int8_t>(1),
          static_cast<size_t>(rows.num_rows())};
}

std::vector<std::string> TombstoneColumns(const paimon::TableSchema& schema) {
  std::vector<std::string> names = schema.primary_keys;
  names.append_range(OrderColumns(schema.options));
  return names;
}

BatchPtr WithBuckets(const arrow::RecordBatch& rows, std::vector<int> buckets) {
  return columnar::Unwrap(rows.AddColumn(rows.num_columns(), "_BUCKET",
                                         ArrayOf<arrow::Int32Array>(std::move(buckets))));
}

BatchPtr TombstonesOf(const paimon::TableSchema& schema, const lsm::Layout& layout,
                      const arrow::RecordBatch& stored) {
  std::vector<std::string> kept = TombstoneColumns(schema);
  kept.append_range(schema.partition_keys);
  const BatchPtr blank = Blanked(schema.fields, stored, kept);
  // Arrow joins nested arrays only if their children's metadata agrees.
  const BatchPtr values = Conformer(schema.fields, schema.fields).Conform(*blank);
  return WithVersions(layout, *values, CountFrom(0, stored.num_rows()), lsm::RowKind::kDelete);
}

std::vector<int32_t> HashKeys(const arrow::RecordBatch& rows, std::span<const int> columns,
                              const std::vector<DataField>& fields) {
  std::vector<KeyColumn> key;
  key.reserve(columns.size());
  for (const int column : columns) key.emplace_back(rows.column(column), fields[column].type);
  paimon::RowWriter writer(key.size());
  std::vector<int32_t> hashes(rows.num_rows());
  for (int64_t row = 0; row < std::ssize(hashes); ++row) {
    writer.Reset();
    for (const KeyColumn& column : key) column.Write(row, writer);
    hashes[row] = paimon::HashRow(writer.row());
  }
  return hashes;
}

}  // namespace lakepact::table
