#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "formats/datafile/reader.h"
#include "lake/iceberg/read/columns.h"
#include "lake/iceberg/read/delete_loader.h"

namespace lakepact::iceberg {

/// Turns a data file's batches into a task's: applies equality deletes and the filter, and fills in
/// positions and row lineage. Thread-safe.
class TaskFinisher {
 public:
  /// `options` ask for the task's columns; this adds those that the tests need. With
  /// `filter_rows`, rows that fail `options.filter`, which tests `filter_fields`, are dropped.
  TaskFinisher(const FileScanTask& task, std::vector<EqualityDeletes> deletes,
               const std::vector<LoneField>& filter_fields, bool filter_rows,
               datafile::ReadOptions& options);

  void Finish(datafile::Batch& batch) const;

 private:
  struct Tested {
    LoneField field;
    int column = 0;
  };

  void Require(const LoneField& field, datafile::ReadOptions& options);
  columnar::ArrayPtr Values(const arrow::RecordBatch& rows, int field_id) const;
  columnar::Rows RowsToDrop(const arrow::RecordBatch& rows) const;
  columnar::ArrayPtr FillMetadata(const datafile::Batch& batch, int column) const;

  std::vector<EqualityDeletes> deletes_;
  Predicate filter_;
  /// By field id.
  std::map<int, Tested> tested_;
  /// The field id of each column that is returned.
  std::vector<int> column_ids_;
  std::optional<int64_t> first_row_id_;
  std::optional<int64_t> sequence_number_;
};

}  // namespace lakepact::iceberg
