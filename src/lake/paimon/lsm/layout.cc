#include "lake/paimon/lsm/layout.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "lake/paimon/data/data_files.h"
#include "lakepact/diagnostic.h"
#include "support/base/text.h"

namespace lakepact::lsm {
namespace {

constexpr int kKeyIdOffset = 1073741823;
constexpr std::string_view kKeyPrefix = "_KEY_";
constexpr std::string_view kSequenceField = "sequence.field";

void CheckOrdered(const DataField& field, std::string_view role) {
  const DataType& type = field.type;
  if (IsNested(type) || type.root == TypeRoot::kVariant) {
    throw Error(codes::kUnsupported, fmt::format("the column {} of type {} cannot be {}",
                                                 field.name, ToString(type), role));
  }
}

std::vector<int> VersionColumns(const paimon::TableSchema& schema) {
  std::vector<int> columns;
  const std::string names = paimon::FindOption(schema.options, kSequenceField).value_or("");
  if (names.empty()) return columns;
  for (const std::string_view name : Split(names, ',')) {
    const std::optional<size_t> index = FindField(schema.fields, Trim(name));
    if (!index)
      paimon::RejectOption(schema.options, kSequenceField, "a list of the table's columns");
    CheckOrdered(schema.fields[*index], "a sequence field");
    columns.push_back(static_cast<int>(*index));
  }
  return columns;
}

}  // namespace

Layout::Layout(const paimon::TableSchema& schema) : row_fields_(schema.fields) {
  for (const std::string& name : schema.primary_keys) {
    if (std::ranges::contains(schema.partition_keys, name)) continue;
    const std::optional<size_t> index = FindField(schema.fields, name);
    if (!index) {
      throw Error(codes::kInvalidArgument, fmt::format("the key names no column \"{}\"", name));
    }
    CheckOrdered(schema.fields[*index], "part of a key");
    key_fields_.push_back(schema.fields[*index]);
    order_.key_columns.push_back(static_cast<int>(*index));
  }
  if (key_fields_.empty()) {
    throw Error(codes::kInvalidArgument, "the key needs a column that is not a partition column");
  }
  row_fields_.push_back(paimon::SequenceNumberField());
  row_fields_.push_back(paimon::ValueKindField());
  order_.version_columns = VersionColumns(schema);
  order_.descending = paimon::ChoiceOption(schema.options, "sequence.field.sort-order",
                                           {"ascending", "descending"}) == "descending";
  order_.counter_columns = {sequence_column()};
}

std::vector<DataField> Layout::FileFields() const {
  std::vector<DataField> fields = key_fields_;
  std::ranges::transform(fields, fields.begin(), KeyCopyField);
  const auto values_end = row_fields_.begin() + sequence_column();
  fields.insert(fields.end(), values_end, row_fields_.end());
  fields.insert(fields.end(), row_fields_.begin(), values_end);
  return fields;
}

std::shared_ptr<arrow::RecordBatch> Layout::Versioned(
    const arrow::RecordBatch& values, std::shared_ptr<arrow::Array> sequence_numbers,
    std::shared_ptr<arrow::Array> kinds) const {
  arrow::FieldVector fields = values.schema()->fields();
  fields.push_back(arrow::field(row_fields_[sequence_column()].name, arrow::int64(), false));
  fields.push_back(arrow::field(row_fields_[kind_column()].name, arrow::int8(), false));
  arrow::ArrayVector columns = values.columns();
  columns.push_back(std::move(sequence_numbers));
  columns.push_back(std::move(kinds));
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), values.num_rows(),
                                  std::move(columns));
}

std::shared_ptr<arrow::RecordBatch> Layout::ToFileColumns(const arrow::RecordBatch& rows) const {
  arrow::FieldVector fields;
  arrow::ArrayVector columns;
  const auto add = [&](int index, std::string_view prefix) {
    const auto& field = rows.schema()->field(index);
    fields.push_back(field->WithName(fmt::format("{}{}", prefix, field->name())));
    columns.push_back(rows.column(index));
  };
  for (const int index : order_.key_columns) add(index, kKeyPrefix);
  add(sequence_column(), "");
  add(kind_column(), "");
  for (int index = 0; index < sequence_column(); ++index) add(index, "");
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), rows.num_rows(),
                                  std::move(columns));
}

DataField KeyCopyField(DataField column) {
  column.id += kKeyIdOffset;
  column.name.insert(0, kKeyPrefix);
  return column;
}

}  // namespace lakepact::lsm
