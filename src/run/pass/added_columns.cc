#include "run/pass/added_columns.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>

#include "contract/storage_type.h"
#include "support/base/text.h"

namespace lakepact::pipeline {

AddedValues::AddedValues(const std::vector<AddedColumn>& columns,
                         const std::vector<source::Input>& inputs, const std::string& run_id,
                         const sink::Moment& now) {
  for (const AddedColumn& column : columns) {
    const DataField field = contract::ToStoredField(column.field);
    if (column.value == AddedColumn::Value::kSource) {
      std::vector<std::string> names;
      names.reserve(inputs.size());
      for (const source::Input& input : inputs) names.push_back(EscapeInvalidUtf8(input.location));
      columns_.push_back({sink::ParseText(field, sink::TextColumn(names), "lineage"), true});
    } else if (column.value == AddedColumn::Value::kTime) {
      columns_.push_back({sink::MomentColumn(field.type, {now})});
    } else {
      const bool is_run_id = column.value == AddedColumn::Value::kRunId;
      columns_.push_back({sink::ParseConstant(field, is_run_id ? run_id : column.text)});
    }
  }
}

sink::BatchPtr AddedValues::Extend(sink::BatchPtr rows, int input) const {
  if (columns_.empty()) return rows;
  std::vector<columnar::ArrayPtr> all = rows->columns();
  for (const Column& column : columns_) {
    all.push_back(
        sink::Repeat(column.values->Slice(column.by_input ? input : 0, 1), rows->num_rows()));
  }
  return sink::BatchOf(all);
}

}  // namespace lakepact::pipeline
