#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "contract/export/field_ids.h"
#include "contract/export/formats.h"
#include "contract/export/options.h"
#include "schemas/iceberg/json.h"

namespace lakepact::schema_export {
namespace {

using enum contract::TypeKind;
using iceberg::TypeId;

constexpr std::string_view kIdentifierFields = "identifier-fields";
constexpr std::string_view kIcebergAssetOptions[] = {kSchemaIdOption, kIdentifierFields};
constexpr std::string_view kIcebergFieldOptions[] = {kFieldIdOption};

TypeId IdOf(const contract::Type& type) {
  switch (type.kind) {
    case kBoolean:
      return TypeId::kBoolean;
    case kInteger:
      return SignedBits(type) <= 32 ? TypeId::kInt : TypeId::kLong;
    case kFloat:
      return type.bits == 32 ? TypeId::kFloat : TypeId::kDouble;
    case kDecimal:
      return TypeId::kDecimal;
    case kBinary:
      return TypeId::kBinary;
    case kDate:
      return TypeId::kDate;
    case kTime:
      return TypeId::kTime;
    case kTimestamp:
      return type.has_timezone ? TypeId::kTimestampTz : TypeId::kTimestamp;
    case kObject:
      return TypeId::kStruct;
    case kArray:
    case kVector:
      return TypeId::kList;
    case kMap:
      return TypeId::kMap;
    case kString:
      break;
  }
  return TypeId::kString;
}

std::vector<iceberg::Field> ToIcebergFields(const std::vector<Column>& columns);

iceberg::Type ToIcebergType(const Column& column) {
  const contract::Type& type = column.type();
  if (type.kind == kDecimal) return iceberg::Type::Decimal(type.precision, type.scale);
  return {.id = IdOf(type), .fields = ToIcebergFields(column.children)};
}

std::vector<iceberg::Field> ToIcebergFields(const std::vector<Column>& columns) {
  std::vector<iceberg::Field> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) {
    fields.push_back({column.id, column.name, ToIcebergType(column), !column.nullable});
    if (!column.field->description.empty()) fields.back().doc = column.field->description;
  }
  return fields;
}

// Iceberg indexes fields by their dotted names, and refuses a schema in which two coincide.
void CheckDottedNames(const std::vector<Column>& columns, const std::string& prefix,
                      std::unordered_set<std::string>& names, Reporter& reporter) {
  for (const Column& column : columns) {
    const std::string name = prefix + column.name;
    if (!names.insert(name).second && !column.refused) {
      reporter.Refuse(About(column), codes::kSchemaName, "has the same dotted name as another",
                      "give the field with a dot in its name a physicalName");
    }
    if (!column.children.empty()) CheckDottedNames(column.children, name + ".", names, reporter);
  }
}

std::vector<int> IdentifierIds(const Table& table, Reporter& reporter) {
  std::vector<int> ids;
  for (const Column* column : ReadColumnList(table, kIdentifierFields, reporter)) {
    if (column->nullable || !column->field->required) {
      reporter.Refuse(About(*column), codes::kSchemaKey,
                      "may be null or absent, so it cannot be an identifier", "make it required");
    } else if (!column->children.empty() || column->type().kind == kFloat) {
      reporter.Refuse(About(*column), codes::kSchemaKey,
                      "is nested or floating-point, so it cannot be an identifier",
                      fmt::format("remove it from {}", kIdentifierFields));
    }
    ids.push_back(column->id);
  }
  return ids;
}

Json WriteIceberg(Table& table, Reporter& reporter) {
  std::unordered_set<std::string> names;
  CheckDottedNames(table.columns, "", names, reporter);
  AssignFieldIds(table, {.first = 1, .collection_parts = true}, reporter);
  const int schema_id = ReadSchemaId(table, reporter);
  std::vector<int> identifiers = IdentifierIds(table, reporter);
  if (reporter.refused()) return {};
  return iceberg::SchemaToJson(
      iceberg::Schema(ToIcebergFields(table.columns), schema_id, std::move(identifiers)));
}

std::string IcebergTypeName(const Column& column) {
  return iceberg::ToString(ToIcebergType(column));
}

}  // namespace

constinit const Format kIceberg = {.name = "iceberg-json",
                                   .title = "Iceberg",
                                   .scope = "iceberg",
                                   .asset_options = kIcebergAssetOptions,
                                   .field_options = kIcebergFieldOptions,
                                   .write = WriteIceberg,
                                   .type_name = IcebergTypeName};

}  // namespace lakepact::schema_export
