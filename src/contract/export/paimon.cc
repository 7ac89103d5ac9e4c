#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>

#include "contract/export/field_ids.h"
#include "contract/export/formats.h"
#include "contract/export/options.h"
#include "schemas/paimon/schema.h"

namespace lakepact::schema_export {
namespace {

using enum contract::TypeKind;

constexpr std::string_view kPartitionKeys = "partition-keys";
constexpr std::string_view kTableOptions = "options";
constexpr std::string_view kPaimonAssetOptions[] = {kSchemaIdOption, kPartitionKeys, kTableOptions};
constexpr std::string_view kPaimonFieldOptions[] = {kFieldIdOption};

TypeRoot IntegerRoot(int bits) {
  if (bits <= 16) return bits <= 8 ? TypeRoot::kTinyInt : TypeRoot::kSmallInt;
  return bits <= 32 ? TypeRoot::kInt : TypeRoot::kBigInt;
}

TypeRoot RootOf(const contract::Type& type) {
  switch (type.kind) {
    case kBoolean:
      return TypeRoot::kBoolean;
    case kInteger:
      return IntegerRoot(SignedBits(type));
    case kFloat:
      return type.bits == 32 ? TypeRoot::kFloat : TypeRoot::kDouble;
    case kDecimal:
      return TypeRoot::kDecimal;
    case kBinary:
      return TypeRoot::kVarBinary;
    case kDate:
      return TypeRoot::kDate;
    case kTime:
      return TypeRoot::kTime;
    case kTimestamp:
      return type.has_timezone ? TypeRoot::kTimestampLtz : TypeRoot::kTimestamp;
    case kObject:
      return TypeRoot::kRow;
    case kArray:
    case kVector:
      return TypeRoot::kArray;
    case kMap:
      return TypeRoot::kMap;
    case kString:
      break;
  }
  return TypeRoot::kVarChar;
}

std::vector<DataField> ToPaimonFields(const std::vector<Column>& columns);

DataType ToPaimonType(const Column& column) {
  return {.root = RootOf(column.type()),
          .nullable = column.nullable,
          .precision = column.type().precision,
          .scale = column.type().scale,
          .children = ToPaimonFields(column.children)};
}

std::vector<DataField> ToPaimonFields(const std::vector<Column>& columns) {
  std::vector<DataField> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) {
    fields.push_back({column.id, column.name, ToPaimonType(column)});
    if (!column.field->description.empty()) fields.back().description = column.field->description;
  }
  return fields;
}

void CheckPrimaryKey(const Table& table, Reporter& reporter) {
  int position = 0;
  for (const std::string& name : table.asset->primary_key) {
    const auto column = std::ranges::find(table.columns, ++position, &Column::key_position);
    if (column == table.columns.end()) {
      reporter.Refuse(About(table), codes::kSchemaKey,
                      fmt::format("has the key \"{}\" twice, or no such top-level field", name),
                      "list distinct top-level fields");
    } else if (column->nullable || !column->field->required) {
      reporter.Refuse(About(*column), codes::kSchemaKey,
                      "may be null or absent, so it cannot be in the key", "make it required");
    } else if (!column->children.empty()) {
      reporter.Refuse(About(*column), codes::kSchemaKey, "is nested, so it cannot be in the key",
                      "use a field of a primitive type");
    }
  }
}

std::vector<std::string> PartitionKeys(const Table& table, Reporter& reporter) {
  const std::vector<std::string>& key = table.asset->primary_key;
  std::vector<std::string> names;
  for (const Column* column : ReadColumnList(table, kPartitionKeys, reporter)) {
    names.push_back(column->name);
    const auto refuse = [&](std::string_view predicate, std::string hint) {
      reporter.Refuse(About(*column), codes::kSchemaPartition, predicate, std::move(hint));
    };
    const auto partitions = [&](const auto& name) { return std::ranges::contains(names, name); };
    if (!column->children.empty()) {
      refuse("is nested, so it cannot partition a table", "use a field of a primitive type");
    } else if (!key.empty() && column->key_position == 0) {
      refuse("is a partition key outside the primary key", "add it to the primary key");
    } else if (!key.empty() && std::ranges::all_of(key, partitions)) {
      refuse("makes the whole primary key a partition key, so a partition would hold one row",
             "leave a key field out of the partition keys");
    }
  }
  return names;
}

void CheckTableOptions(const Table& table, Reporter& reporter) {
  const auto* const options = FindOption(table.asset->custom_properties, kPaimon, kTableOptions);
  if (options == nullptr || (options->value.is_mapping() && options->value.entries().empty())) {
    return;
  }
  reporter.Refuse(About(table).At(options->value), codes::kSchemaOption,
                  fmt::format("sets {} to something other than an empty object", options->name),
                  "choose storage options when you create the table");
}

// Paimon reads both spellings of an instant, and exports use the short one.
void ShortenInstants(Json& json) {
  constexpr std::string_view kLong = " WITH LOCAL TIME ZONE";
  if (json.is_string()) {
    auto& type = json.get_ref<std::string&>();
    if (const size_t at = type.find(kLong); at != std::string::npos) {
      type.erase(at, kLong.size()).insert(type.find('('), "_LTZ");
    }
  } else if (json.is_array()) {
    for (Json& field : json) ShortenInstants(field);
  } else {
    for (const char* const key : {"fields", "type", "element", "key", "value"}) {
      if (json.contains(key)) ShortenInstants(json[key]);
    }
  }
}

Json WritePaimon(Table& table, Reporter& reporter) {
  const int highest_id = AssignFieldIds(table, {.first = 0}, reporter);
  CheckPrimaryKey(table, reporter);
  CheckTableOptions(table, reporter);
  const paimon::TableSchema schema{.id = ReadSchemaId(table, reporter),
                                   .fields = ToPaimonFields(table.columns),
                                   .highest_field_id = highest_id,
                                   .partition_keys = PartitionKeys(table, reporter),
                                   .primary_keys = table.asset->primary_key,
                                   .comment = table.asset->description,
                                   .time_millis = 0};
  if (reporter.refused()) return {};
  Json json = paimon::ToJson(schema);
  ShortenInstants(json);
  return json;
}

std::string PaimonTypeName(const Column& column) {
  DataType type = ToPaimonType(column);
  type.nullable = true;
  return ToString(type);
}

}  // namespace

constinit const Format kPaimon = {.name = "paimon-json",
                                  .title = "Paimon",
                                  .scope = "paimon",
                                  .asset_options = kPaimonAssetOptions,
                                  .field_options = kPaimonFieldOptions,
                                  .abilities = {.narrowest_integer_bits = 8,
                                                .coarse_times = true,
                                                .primary_keys = true,
                                                .table_description = true},
                                  .write = WritePaimon,
                                  .type_name = PaimonTypeName};

}  // namespace lakepact::schema_export
