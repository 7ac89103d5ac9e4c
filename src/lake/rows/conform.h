#pragma once

#include <arrow/type_fwd.h>
#include <memory>
#include <vector>

#include "schemas/arrow/periods.h"
#include "schemas/table/types.h"

namespace lakepact::table {

/// Turns a writer's batches into those of a table's data files: reorders and widens columns, fills
/// the absent ones with null, and checks the values. A column that fits is not copied. Thread-safe.
class Conformer {
 public:
  /// `FindDifferences(given, stored)` must be empty. It computes the derived ones of `partitions`.
  Conformer(std::vector<DataField> given, std::vector<DataField> stored,
            const PartitionColumns& partitions = {});

  const std::shared_ptr<arrow::Schema>& file_schema() const { return file_schema_; }

  const std::vector<DataField>& given() const { return given_; }
  const PeriodFiller& periods() const { return periods_; }

  /// A writer's batch under the names of `given`. Throws Error with kSchemaMismatch.
  std::shared_ptr<arrow::RecordBatch> Named(const arrow::RecordBatch& batch) const;

  /// Throws Error with kSchemaMismatch.
  std::shared_ptr<arrow::RecordBatch> Conform(const arrow::RecordBatch& batch) const;

 private:
  void CheckShape(const arrow::RecordBatch& batch) const;

  std::vector<DataField> given_;
  std::vector<DataField> stored_;
  arrow::DataTypeVector given_types_;
  std::shared_ptr<arrow::Schema> file_schema_;
  PeriodFiller periods_;
};

/// Parquet's writer refuses nulls in a required field even where a null parent hides them. This
/// makes such values valid, at every depth.
std::shared_ptr<arrow::ArrayData> DropHiddenNulls(const std::shared_ptr<arrow::ArrayData>& data,
                                                  bool nullable);

}  // namespace lakepact::table
