#include "lake/rows/conform.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/format.h>
#include <utility>

#include "lake/rows/file_schema.h"
#include "lake/rows/value_checks.h"
#include "lake/write/commit.h"
#include "support/columnar/status.h"

namespace lakepact::table {
namespace {

using columnar::Unwrap;
using Data = std::shared_ptr<arrow::ArrayData>;
using TypePointer = std::shared_ptr<arrow::DataType>;

Data Nulls(const TypePointer& type, int64_t length) {
  return Unwrap(arrow::MakeArrayOfNull(type, length))->data();
}

// Nullability and the names of a collection's children do not matter.
bool SameShape(const arrow::DataType& a, const arrow::DataType& b, bool by_name = true) {
  if (a.id() != b.id() || a.num_fields() != b.num_fields()) return false;
  if (a.num_fields() == 0) return a.Equals(b);
  for (int i = 0; i < a.num_fields(); ++i) {
    if (a.id() == arrow::Type::STRUCT && by_name && a.field(i)->name() != b.field(i)->name())
      return false;
    if (!SameShape(*a.field(i)->type(), *b.field(i)->type(), a.id() != arrow::Type::MAP))
      return false;
  }
  return true;
}

Data Convert(const Data& data, const TypePointer& type, bool by_name = true) {
  if (data->type->id() == arrow::Type::DICTIONARY) return data;
  if (type->num_fields() == 0) {
    if (data->type->Equals(*type)) return data;
    // The binding allows only casts that lose nothing.
    return Unwrap(arrow::compute::Cast(*arrow::MakeArray(data), type,
                                       arrow::compute::CastOptions::Unsafe()))
        ->data();
  }
  Data result = data->Copy();
  result->type = type;
  result->child_data.clear();
  for (int i = 0; i < type->num_fields(); ++i) {
    const arrow::Field& field = *type->field(i);
    const int source =
        type->id() == arrow::Type::STRUCT && by_name
            ? static_cast<const arrow::StructType&>(*data->type).GetFieldIndex(field.name())
            : i;
    result->child_data.push_back(source < 0 ? Nulls(field.type(), data->offset + data->length)
                                            : Convert(data->child_data[source], field.type(),
                                                      type->id() != arrow::Type::MAP));
  }
  return result;
}

}  // namespace

Data DropHiddenNulls(const Data& data, bool nullable) {
  if (data->child_data.empty() && (nullable || data->GetNullCount() == 0)) return data;
  Data result = data->Copy();
  if (!nullable) {
    result->buffers[0] = nullptr;
    result->null_count = 0;
  }
  for (int i = 0; i < data->type->num_fields(); ++i) {
    result->child_data[i] = DropHiddenNulls(data->child_data[i], data->type->field(i)->nullable());
  }
  return result;
}

Conformer::Conformer(std::vector<DataField> given, std::vector<DataField> stored,
                     const PartitionColumns& partitions)
    : given_(std::move(given)),
      stored_(std::move(stored)),
      file_schema_(ToFileSchema(stored_)),
      periods_(partitions, stored_) {
  for (const DataField& field : given_) given_types_.push_back(ToArrowType(field.type));
}

void Conformer::CheckShape(const arrow::RecordBatch& batch) const {
  if (batch.num_columns() != std::ssize(given_)) {
    throw Error(codes::kSchemaMismatch, fmt::format("a batch has {} columns where {} were declared",
                                                    batch.num_columns(), given_.size()));
  }
  static const TypePointer encoded_text = arrow::dictionary(arrow::int32(), arrow::utf8());
  for (int i = 0; i < batch.num_columns(); ++i) {
    const arrow::DataType& type = *batch.column_data(i)->type;
    if (SameShape(type, *given_types_[i])) continue;
    if (IsText(given_[i].type) && type.Equals(*encoded_text)) continue;
    throw Error(codes::kSchemaMismatch,
                fmt::format("a batch holds \"{}\" as {} where {} was declared", given_[i].name,
                            type.ToString(), given_types_[i]->ToString()));
  }
}

std::shared_ptr<arrow::RecordBatch> Conformer::Named(const arrow::RecordBatch& batch) const {
  CheckShape(batch);
  std::vector<std::string> names;
  names.reserve(given_.size());
  for (const DataField& field : given_) names.push_back(field.name);
  return Unwrap(batch.RenameColumns(names));
}

std::shared_ptr<arrow::RecordBatch> Conformer::Conform(const arrow::RecordBatch& batch) const {
  CheckShape(batch);
  arrow::FieldVector fields = file_schema_->fields();
  arrow::ArrayDataVector columns;
  for (size_t i = 0; i < stored_.size(); ++i) {
    const std::optional<size_t> source = FindField(given_, stored_[i].name);
    const Data data = source ? Convert(batch.column_data(*source), fields[i]->type())
                             : Nulls(fields[i]->type(), batch.num_rows());
    CheckValues(*arrow::MakeArray(data), stored_[i]);
    if (data->type->id() == arrow::Type::DICTIONARY) fields[i] = fields[i]->WithType(data->type);
    columns.push_back(DropHiddenNulls(data, fields[i]->nullable()));
  }
  return periods_.Fill(arrow::RecordBatch::Make(arrow::schema(std::move(fields)), batch.num_rows(),
                                                std::move(columns)));
}

}  // namespace lakepact::table
