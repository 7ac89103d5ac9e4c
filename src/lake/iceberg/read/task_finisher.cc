#include "lake/iceberg/read/task_finisher.h"

#include <arrow/array/array_primitive.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <algorithm>
#include <numeric>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "formats/datafile/row_filter.h"
#include "support/columnar/field_ids.h"
#include "support/columnar/status.h"

namespace lakepact::iceberg {
namespace {

using columnar::ArrayPtr;

// An int64 array with `inherit(row)` in place of each null.
template <typename Inherit>
ArrayPtr FillNulls(const ArrayPtr& column, Inherit inherit) {
  if (column->null_count() == 0) return column;
  const auto& stored = static_cast<const arrow::Int64Array&>(*column);
  std::vector<int64_t> values(stored.length());
  for (int64_t row = 0; row < stored.length(); ++row) {
    values[row] = stored.IsNull(row) ? inherit(row) : stored.Value(row);
  }
  return std::make_shared<arrow::Int64Array>(stored.length(),
                                             arrow::Buffer::FromVector(std::move(values)));
}

}  // namespace

TaskFinisher::TaskFinisher(const FileScanTask& task, std::vector<EqualityDeletes> deletes,
                           const std::vector<LoneField>& filter_fields, bool filter_rows,
                           datafile::ReadOptions& options)
    : deletes_(std::move(deletes)),
      filter_(filter_rows ? options.filter : Predicate()),
      first_row_id_(task.first_row_id ? task.first_row_id : task.file->first_row_id),
      sequence_number_(task.data_sequence_number) {
  for (const auto& column : options.schema->fields()) {
    column_ids_.push_back(columnar::FieldId(*column).value_or(-1));
  }
  for (const EqualityDeletes& group : deletes_) {
    for (const LoneField& field : group.fields) Require(field, options);
  }
  if (!filter_rows) return;
  for (const LoneField& field : filter_fields) Require(field, options);
}

void TaskFinisher::Finish(datafile::Batch& batch) const {
  const columnar::Rows dropped = RowsToDrop(*batch.rows);
  std::vector<int> returned(column_ids_.size());
  std::ranges::iota(returned, 0);
  batch.rows = columnar::Unwrap(batch.rows->SelectColumns(returned));
  batch.Drop(dropped);

  arrow::ArrayVector columns;
  for (const int column : returned) columns.push_back(FillMetadata(batch, column));
  batch.rows =
      arrow::RecordBatch::Make(batch.rows->schema(), batch.rows->num_rows(), std::move(columns));
}

// A field that is wanted twice is still decoded once.
void TaskFinisher::Require(const LoneField& field, datafile::ReadOptions& options) {
  const int id = field.field().id;
  if (tested_.contains(id)) return;
  const auto wanted = field.Column(/*required=*/false);
  auto column = static_cast<int>(std::ranges::find(column_ids_, id) - column_ids_.begin());
  if (std::cmp_equal(column, column_ids_.size()) ||
      !options.schema->field(column)->type()->Equals(wanted->type())) {
    column = options.schema->num_fields();
    options.schema = columnar::Unwrap(options.schema->AddField(column, wanted));
    AddDefaults(field.field(), options.defaults);
  }
  tested_.emplace(id, Tested{.field = field, .column = column});
}

ArrayPtr TaskFinisher::Values(const arrow::RecordBatch& rows, int field_id) const {
  const Tested& tested = tested_.at(field_id);
  return tested.field.Values(rows.column(tested.column));
}

columnar::Rows TaskFinisher::RowsToDrop(const arrow::RecordBatch& rows) const {
  columnar::Rows dropped;
  if (filter_.op != Op::kTrue) {
    const auto values = [&](int id) { return Values(rows, id); };
    dropped = datafile::OtherRows(datafile::MatchingRows(filter_, rows.num_rows(), values),
                                  rows.num_rows());
  }
  for (const EqualityDeletes& group : deletes_) {
    if (std::ssize(dropped) == rows.num_rows()) break;
    arrow::ArrayVector key;
    for (const LoneField& field : group.fields) key.push_back(Values(rows, field.field().id));
    for (const auto& keys : group.keys) dropped = columnar::Union(dropped, keys->Find(key));
  }
  return dropped;
}

ArrayPtr TaskFinisher::FillMetadata(const datafile::Batch& batch, int column) const {
  ArrayPtr stored = batch.rows->column(column);
  const auto is = [&](MetadataColumn kind) {
    return column_ids_[column] == std::to_underlying(kind);
  };
  if (is(MetadataColumn::kPos)) return batch.Positions();
  if (first_row_id_ && is(MetadataColumn::kRowId)) {
    const auto positions = std::static_pointer_cast<arrow::Int64Array>(batch.Positions());
    return FillNulls(stored, [&](int64_t row) {  // Unsigned, as corrupt metadata could overflow.
      return static_cast<int64_t>(static_cast<uint64_t>(*first_row_id_) + positions->Value(row));
    });
  }
  if (first_row_id_ && sequence_number_ && is(MetadataColumn::kLastUpdatedSequenceNumber)) {
    return FillNulls(stored, [&](int64_t /*row*/) { return *sequence_number_; });
  }
  return stored;
}

}  // namespace lakepact::iceberg
