#include <fmt/format.h>
#include <limits>
#include <nlohmann/json.hpp>

#include "contract/export/avro_names.h"
#include "contract/export/formats.h"
#include "contract/export/reporter.h"
#include "contract/export/residual.h"

namespace lakepact::schema_export {
namespace {

using enum contract::TypeKind;

struct Spelling {
  const char* type;
  const char* logical_type = nullptr;
};

Spelling Spell(const Column& column) {
  const contract::Type& type = column.type();
  switch (type.kind) {
    case kBoolean:
      return {"boolean"};
    case kInteger:
      return {SignedBits(type) <= 32 ? "int" : "long"};
    case kFloat:
      return {type.bits == 32 ? "float" : "double"};
    case kDecimal:
      return {"bytes", "decimal"};
    case kBinary:
      return {"bytes"};
    case kDate:
      return {"int", "date"};
    case kTime:
      return {"long", "time-micros"};
    case kTimestamp:
      return {"long", type.has_timezone ? "timestamp-micros" : "local-timestamp-micros"};
    case kObject:
      return {"record"};
    case kArray:
    case kVector:
      return {"array"};
    case kMap:
      return {"map"};
    case kString:
      break;
  }
  return {IsAvroEnum(column) ? "enum" : "string"};
}

// A record or an enum is named after its field, in the namespace of the record around it.
class Writer {
 public:
  explicit Writer(Reporter& reporter) : reporter_(reporter) {}

  Json Write(const Table& table) {
    const std::string& name = table.asset->stored_name();
    Json json = {{"type", "record"}};
    const std::string full_name = Name(json, ToAvroName(name), "");
    if (full_name != name) ReportRename(About(table), full_name);
    if (!table.asset->description.empty()) json["doc"] = table.asset->description;
    json["fields"] = Fields(table.columns, full_name);
    return json;
  }

 private:
  // Returns the full name.
  std::string Name(Json& json, const std::string& name, const std::string& space) {
    const std::string prefix = space.empty() ? "" : space + ".";
    std::string full = ClaimName(prefix + name + (IsAvroTypeName(name) ? "" : "_"), full_names_);
    json["name"] = full.substr(prefix.size());
    if (!space.empty()) json["namespace"] = space;
    return full;
  }

  void ReportRename(const Subject& subject, std::string_view name) {
    // A profile refuses such names instead.
    if (reporter_.target().profile != nullptr) return;
    reporter_.Lose(subject, codes::kSchemaName, fmt::format("is written as \"{}\"", name),
                   "a physicalName of ASCII letters, digits and _ is kept as it is");
  }

  Json Fields(const std::vector<Column>& columns, const std::string& space) {
    std::unordered_set<std::string> names;
    for (const Column& column : columns) names.insert(column.name);
    Json fields = Json::array();
    for (const Column& column : columns) {
      std::string name = column.name;
      if (!IsAvroName(name)) {
        name = ClaimName(ToAvroName(name), names);
        ReportRename(About(column), name);
      }
      Json json = {{"name", name}};
      json["type"] = MaybeNull(column, name, space);
      if (!column.field->description.empty()) json["doc"] = column.field->description;
      AddResidual(json, column, name, kAvro.abilities);
      fields.push_back(std::move(json));
    }
    return fields;
  }

  Json MaybeNull(const Column& column, const std::string& name, const std::string& space) {
    Json type = Type(column, name, space);
    if (column.nullable) return Json::array({"null", std::move(type)});
    return type;
  }

  Json Type(const Column& column, const std::string& name, const std::string& space) {
    const auto [base, logical_type] = Spell(column);
    const contract::Type& type = column.type();
    Json json = {{"type", base}};
    if (logical_type != nullptr) json["logicalType"] = logical_type;
    if (type.kind == kDecimal) {
      json["precision"] = type.precision;
      json["scale"] = type.scale;
    } else if (type.kind == kObject) {
      const std::string full_name = Name(json, name, space);
      json["fields"] = Fields(column.children, full_name);
    } else if (!column.children.empty()) {
      json[type.kind == kMap ? "values" : "items"] = MaybeNull(column.children.back(), name, space);
    } else if (IsAvroEnum(column)) {
      Name(json, name, space);
      for (const auto& value : *column.field->constraints.allowed_values) {
        json["symbols"].push_back(value.text);
      }
    }
    if (json.size() == 1) return base;
    return json;
  }

  Reporter& reporter_;
  std::unordered_set<std::string> full_names_;
};

Json Write(Table& table, Reporter& reporter) { return Writer(reporter).Write(table); }

std::string AvroTypeName(const Column& column) {
  const auto [base, logical_type] = Spell(column);
  const contract::Type& type = column.type();
  if (type.kind == kDecimal) return fmt::format("decimal({}, {})", type.precision, type.scale);
  if (type.kind == kArray || type.kind == kMap) {
    return fmt::format("{}<{}>", base, AvroTypeName(column.children.back()));
  }
  return logical_type == nullptr ? base : logical_type;
}

}  // namespace

constinit const Format kAvro = {
    .name = "avro",
    .title = "Avro",
    .scope = "avro",
    .abilities = {.max_decimal_precision = std::numeric_limits<int>::max(),
                  .any_map_key = false,
                  .enums = true,
                  .table_description = true},
    .write = Write,
    .type_name = AvroTypeName};

}  // namespace lakepact::schema_export
