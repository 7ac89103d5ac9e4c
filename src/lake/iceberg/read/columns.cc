#include "lake/iceberg/read/columns.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/format.h>
#include <span>
#include <utility>

#include "formats/datafile/format_reader.h"
#include "lakepact/diagnostic.h"
#include "support/columnar/field_ids.h"

namespace lakepact::iceberg {
namespace {

constexpr int kUuidBytes = 16;

columnar::TypePtr ToArrowType(const Type& type) {
  using arrow::TimeUnit;
  arrow::FieldVector children;
  for (const Field& child : type.fields) children.push_back(ToArrowField(child));
  switch (type.id) {
    case TypeId::kUnknown:
      return arrow::null();
    case TypeId::kBoolean:
      return arrow::boolean();
    case TypeId::kInt:
      return arrow::int32();
    case TypeId::kLong:
      return arrow::int64();
    case TypeId::kFloat:
      return arrow::float32();
    case TypeId::kDouble:
      return arrow::float64();
    case TypeId::kDate:
      return arrow::date32();
    case TypeId::kTime:
      return arrow::time64(TimeUnit::MICRO);
    case TypeId::kTimestamp:
      return arrow::timestamp(TimeUnit::MICRO);
    case TypeId::kTimestampTz:
      return arrow::timestamp(TimeUnit::MICRO, "UTC");
    case TypeId::kTimestampNs:
      return arrow::timestamp(TimeUnit::NANO);
    case TypeId::kTimestampTzNs:
      return arrow::timestamp(TimeUnit::NANO, "UTC");
    case TypeId::kString:
      return arrow::utf8();
    case TypeId::kUuid:
      return arrow::fixed_size_binary(kUuidBytes);
    case TypeId::kBinary:
    case TypeId::kGeometry:
    case TypeId::kGeography:
      return arrow::binary();
    case TypeId::kVariant:
      return arrow::struct_({arrow::field("metadata", arrow::binary(), false),
                             arrow::field("value", arrow::binary(), false)});
    case TypeId::kFixed:
      return arrow::fixed_size_binary(type.length);
    case TypeId::kDecimal:
      return arrow::decimal128(type.precision, type.scale);
    case TypeId::kStruct:
      return arrow::struct_(children);
    case TypeId::kList:
      return arrow::list(children.at(0));
    case TypeId::kMap:
      return std::make_shared<arrow::MapType>(children.at(0), children.at(1));
  }
  std::unreachable();
}

}  // namespace

std::shared_ptr<arrow::Field> ToArrowField(const Field& field) {
  auto result = arrow::field(field.name, ToArrowType(field.type), !field.required);
  if (field.type.id == TypeId::kUuid) {
    result = result->WithMetadata(arrow::key_value_metadata(
        {"ARROW:extension:name", "ARROW:extension:metadata"}, {"arrow.uuid", ""}));
  }
  return columnar::WithFieldId(result, field.id);
}

std::shared_ptr<arrow::Field> ToArrowField(MetadataColumn column) {
  const auto make = [&](const char* name, TypeId type, bool required) {
    return ToArrowField(Field{
        .id = std::to_underlying(column), .name = name, .type = {type}, .required = required});
  };
  switch (column) {
    case MetadataColumn::kFile:
      return make("_file", TypeId::kString, true);
    case MetadataColumn::kPos:
      return make("_pos", TypeId::kLong, true);
    case MetadataColumn::kSpecId:
      return make("_spec_id", TypeId::kInt, true);
    case MetadataColumn::kRowId:
      return make("_row_id", TypeId::kLong, false);
    case MetadataColumn::kLastUpdatedSequenceNumber:
      return make("_last_updated_sequence_number", TypeId::kLong, false);
  }
  throw Error(codes::kInvalidArgument, "there is no such metadata column");
}

std::vector<datafile::FieldName> ToFieldNames(const std::vector<MappedField>& mapping) {
  std::vector<datafile::FieldName> names;
  names.reserve(mapping.size());
  for (const MappedField& field : mapping) {
    names.push_back(
        {.id = field.field_id, .names = field.names, .children = ToFieldNames(field.fields)});
  }
  return names;
}

void AddDefaults(const Field& field, std::map<int, Datum>& defaults) {
  if (field.initial_default && field.type.is_primitive()) {
    defaults.emplace(field.id, field.InitialDefault());
  }
  for (const Field& child : field.type.fields) AddDefaults(child, defaults);
}

formats::Format RowFormat(const DataFile& file) {
  if (file.key_metadata && !file.key_metadata->empty()) {
    throw Error(codes::kUnsupported,
                fmt::format("{} is encrypted, which is not supported", file.file_path));
  }
  switch (file.file_format) {
    case FileFormat::kParquet:
      return formats::Format::kParquet;
    case FileFormat::kOrc:
      return formats::Format::kOrc;
    case FileFormat::kAvro:
      return formats::Format::kAvro;
    default:
      throw Error(codes::kCorrupt, fmt::format("{} should hold rows, but its format is {}",
                                               file.file_path, ToString(file.file_format)));
  }
}

LoneField::LoneField(const Schema& schema, int id) {
  if (!schema.AccessorForField(id)) {
    throw Error(codes::kInvalidArgument,
                fmt::format("the schema has no field {} outside lists and maps", id));
  }
  for (const Field* field = schema.FindField(id); field != nullptr;
       field = schema.FindParent(field->id)) {
    path_.push_back(*field);
  }
}

std::shared_ptr<arrow::Field> LoneField::Column(bool required) const {
  auto column = ToArrowField(field())->WithNullable(!required);
  for (const Field& parent : std::span(path_).subspan(1)) {
    column = columnar::WithFieldId(arrow::field(parent.name, arrow::struct_({column}), !required),
                                   parent.id);
  }
  return column;
}

columnar::ArrayPtr LoneField::Values(columnar::ArrayPtr column) const {
  for (size_t depth = 1; depth < path_.size(); ++depth) {
    column = columnar::Split(column).children.front();
  }
  return column;
}

}  // namespace lakepact::iceberg
