#pragma once

// The rows of a key table. In memory they are "versioned rows": the table's columns, then
// `_SEQUENCE_NUMBER` (int64) and `_VALUE_KIND` (int8). Only a file repeats the key as `_KEY_*`.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <vector>

#include "lake/rows/row_order.h"
#include "schemas/paimon/schema.h"

namespace lakepact::lsm {

/// The columns of a key table under one schema.
class Layout {
 public:
  /// Throws Error with kUnsupported for a key or `sequence.field` of a type that has no order
  /// here, and with kInvalidArgument for a bad `sequence.field`.
  explicit Layout(const paimon::TableSchema& schema);

  /// The primary key without the partition columns, under the table's own names and ids.
  const std::vector<DataField>& key_fields() const { return key_fields_; }
  /// Of versioned rows.
  const std::vector<DataField>& row_fields() const { return row_fields_; }
  /// Of a data file: `_KEY_*`, sequence number, kind, and the table's columns.
  std::vector<DataField> FileFields() const;

  /// These three index versioned rows.
  const RowOrder& order() const { return order_; }
  int sequence_column() const { return static_cast<int>(row_fields_.size()) - 2; }
  int kind_column() const { return static_cast<int>(row_fields_.size()) - 1; }

  /// Versioned rows from the table's columns. Copies nothing.
  std::shared_ptr<arrow::RecordBatch> Versioned(const arrow::RecordBatch& values,
                                                std::shared_ptr<arrow::Array> sequence_numbers,
                                                std::shared_ptr<arrow::Array> kinds) const;

  /// Versioned rows as the columns of `FileFields`. Copies nothing.
  std::shared_ptr<arrow::RecordBatch> ToFileColumns(const arrow::RecordBatch& rows) const;

 private:
  std::vector<DataField> key_fields_;
  std::vector<DataField> row_fields_;
  RowOrder order_;
};

/// The `_KEY_*` column that repeats `column`.
DataField KeyCopyField(DataField column);

}  // namespace lakepact::lsm
