#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "contract/export/formats.h"
#include "contract/export/reporter.h"
#include "contract/export/residual.h"

namespace lakepact::schema_export {
namespace {

using enum contract::TypeKind;

const char* IntegerName(int bits) {
  if (bits <= 16) return bits <= 8 ? "byte" : "short";
  return bits <= 32 ? "integer" : "long";
}

std::string SparkTypeName(const Column& column) {
  const contract::Type& type = column.type();
  switch (type.kind) {
    case kBoolean:
      return "boolean";
    case kInteger:
      return IntegerName(SignedBits(type));
    case kFloat:
      return type.bits == 32 ? "float" : "double";
    case kDecimal:
      return fmt::format("decimal({},{})", type.precision, type.scale);
    case kBinary:
      return "binary";
    case kDate:
      return "date";
    case kTimestamp:
      return "timestamp";
    case kObject:
      return "struct";
    case kArray:
      return fmt::format("array<{}>", SparkTypeName(column.children[0]));
    case kMap:
      return fmt::format("map<{},{}>", SparkTypeName(column.children[0]),
                         SparkTypeName(column.children[1]));
    default:
      return "string";
  }
}

Json Struct(const std::vector<Column>& columns);

Json Type(const Column& column) {
  const std::vector<Column>& parts = column.children;
  switch (column.type().kind) {
    case kObject:
      return Struct(parts);
    case kArray:
      return {
          {"type", "array"}, {"elementType", Type(parts[0])}, {"containsNull", parts[0].nullable}};
    case kMap:
      return {{"type", "map"},
              {"keyType", Type(parts[0])},
              {"valueType", Type(parts[1])},
              {"valueContainsNull", parts[1].nullable}};
    default:
      return SparkTypeName(column);
  }
}

Json Struct(const std::vector<Column>& columns) {
  Json fields = Json::array();
  for (const Column& column : columns) {
    Json metadata = Json::object();
    if (!column.field->description.empty()) metadata["comment"] = column.field->description;
    AddResidual(metadata, column, column.name, kSpark.abilities);
    fields.push_back({{"name", column.name},
                      {"type", Type(column)},
                      {"nullable", column.nullable},
                      {"metadata", std::move(metadata)}});
  }
  return {{"type", "struct"}, {"fields", std::move(fields)}};
}

Json WriteSpark(Table& table, Reporter& reporter) {
  return reporter.refused() ? Json() : Struct(table.columns);
}

}  // namespace

constinit const Format kSpark = {.name = "spark-json",
                                 .title = "Spark",
                                 .scope = "spark",
                                 .abilities = {.narrowest_integer_bits = 8, .local_times = false},
                                 .write = WriteSpark,
                                 .type_name = SparkTypeName};

}  // namespace lakepact::schema_export
