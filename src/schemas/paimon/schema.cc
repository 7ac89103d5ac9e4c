#include "schemas/paimon/schema.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "schemas/paimon/json_file.h"

namespace lakepact::paimon {
namespace {

constexpr int kVersion = 3;
constexpr int kMaxDepth = 200;

// The keys under which a collection's children are written.
std::vector<const char*> ChildKeys(TypeRoot root) {
  if (root == TypeRoot::kMap) return {"key", "value"};
  return {"element"};
}

Json FieldsToJson(const std::vector<DataField>& fields);

Json TypeToJson(const DataType& type) {
  std::string text = ToString(type);
  if (!IsNested(type)) return text;
  Json json;
  json["type"] = text.substr(0, text.find('<')) + (type.nullable ? "" : " NOT NULL");
  if (type.root == TypeRoot::kRow) {
    json["fields"] = FieldsToJson(type.children);
    return json;
  }
  size_t child = 0;
  for (const char* const key : ChildKeys(type.root)) {
    json[key] = TypeToJson(type.children.at(child++).type);
  }
  return json;
}

Json FieldsToJson(const std::vector<DataField>& fields) {
  Json list = Json::array();
  for (const DataField& field : fields) {
    Json& json = list.emplace_back();
    json["id"] = field.id;
    json["name"] = field.name;
    json["type"] = TypeToJson(field.type);
    SetOptional(json, "description", field.description);
    SetOptional(json, "defaultValue", field.default_value);
  }
  return list;
}

[[noreturn]] void RejectType(std::string_view text) {
  throw Error(codes::kUnsupported, fmt::format("the column type {} is not supported", text));
}

TypeRoot NestedRoot(std::string_view text) {
  const std::string_view word = text.substr(0, text.find(' '));
  if (word == "ARRAY") return TypeRoot::kArray;
  if (word == "MULTISET") return TypeRoot::kMultiset;
  if (word == "MAP") return TypeRoot::kMap;
  if (word == "ROW") return TypeRoot::kRow;
  RejectType(text);
}

std::vector<DataField> ReadFields(const Json& list, int depth);

DataType ReadType(const Json& json, int depth) {
  if (depth > kMaxDepth) throw Error(codes::kCorrupt, "a type is nested too deeply");
  const std::string text = (json.is_object() ? json.at("type") : json).get<std::string>();
  if (!json.is_object()) {
    std::optional<DataType> type = ParseDataType(text);
    if (!type) RejectType(text);
    return std::move(*type);
  }
  DataType type{.root = NestedRoot(text), .nullable = !text.ends_with(" NOT NULL")};
  if (type.root == TypeRoot::kRow) {
    type.children = ReadFields(json.at("fields"), depth + 1);
    return type;
  }
  for (const char* const key : ChildKeys(type.root)) {
    type.children.push_back({.type = ReadType(json.at(key), depth + 1)});
  }
  return type;
}

std::vector<DataField> ReadFields(const Json& list, int depth) {
  // Above this, the ids of a collection's children would not fit 32 bits.
  constexpr int64_t kMaxFieldId = 1'500'000;
  std::vector<DataField> fields;
  for (const Json& json : list.get_ref<const Json::array_t&>()) {
    const int64_t id = json.at("id").get<int64_t>();
    if (id < 0 || id > kMaxFieldId) {
      throw Error(codes::kCorrupt, fmt::format("the field id {} is out of range", id));
    }
    fields.push_back({.id = static_cast<int>(id),
                      .name = json.at("name").get<std::string>(),
                      .type = ReadType(json.at("type"), depth),
                      .description = GetOptional<std::string>(json, "description"),
                      .default_value = GetOptional<std::string>(json, "defaultValue")});
  }
  return fields;
}

std::vector<std::string> ReadKeys(const Json& list, const std::vector<DataField>& fields) {
  auto keys = list.get<std::vector<std::string>>();
  for (const std::string& key : keys) {
    if (!FindField(fields, key)) {
      throw Error(codes::kCorrupt, fmt::format("the key \"{}\" is not a column", key));
    }
  }
  return keys;
}

TableSchema ReadSchema(const Json& json) {
  const int version = CheckVersion(json, kVersion);
  TableSchema schema{.id = json.at("id").get<int64_t>(),
                     .fields = ReadFields(json.at("fields"), 0),
                     .highest_field_id = json.at("highestFieldId").get<int>(),
                     .options = json.at("options").get<Options>(),
                     .comment = GetOptional<std::string>(json, "comment").value_or(""),
                     .time_millis = GetOptional<int64_t>(json, "timeMillis")};
  schema.partition_keys = ReadKeys(json.at("partitionKeys"), schema.fields);
  schema.primary_keys = ReadKeys(json.at("primaryKeys"), schema.fields);
  if (version <= 1) schema.options.try_emplace("bucket", "1");
  if (version <= 2) schema.options.try_emplace("file.format", "orc");
  return schema;
}

void NumberChildren(DataType& type, int& next_id) {
  for (DataField& child : type.children) {
    child.id = type.root == TypeRoot::kRow ? next_id++ : 0;
    NumberChildren(child.type, next_id);
  }
}

}  // namespace

table::Schema NeutralSchema(const TableSchema& schema) {
  return {.fields = schema.fields,
          .partition_keys = schema.partition_keys,
          .primary_keys = schema.primary_keys,
          .options = schema.options,
          .keeps_ids = true,
          .partitions = PartitionColumnsOf(schema)};
}

table::PartitionColumns PartitionColumnsOf(const TableSchema& schema) {
  table::PartitionColumns columns;
  columns.reserve(schema.partition_keys.size());
  for (const std::string& key : schema.partition_keys) {
    table::PartitionColumn& column = columns.emplace_back(key, key);
    const std::optional<size_t> own = FindField(schema.fields, key);
    if (!own || !IsText(schema.fields[*own].type)) continue;
    for (const DataField& field : schema.fields) {
      if (!IsTimestamp(field.type) && field.type.root != TypeRoot::kDate) continue;
      for (const table::Period period : table::kCalendarPeriods) {
        if (FindOption(schema.options, PeriodOption(schema, field.name, period)) != key) continue;
        column = {.name = key, .source = field.name, .period = period};
      }
    }
  }
  return columns;
}

std::string PeriodOption(const TableSchema& schema, std::string_view source, table::Period period) {
  const DataField& field = schema.fields[FindField(schema.fields, source).value()];
  return fmt::format("lakepact.field.{}.{}-column", field.id, table::NameOf(period));
}

std::vector<DataField> PartitionFields(const TableSchema& schema) {
  return table::Schema{.fields = schema.fields, .partition_keys = schema.partition_keys}
      .PartitionFields();
}

int AssignFieldIds(std::vector<DataField>& fields, int first_id) {
  int next_id = first_id;
  for (DataField& field : fields) {
    field.id = next_id++;
    NumberChildren(field.type, next_id);
  }
  return next_id - 1;
}

Json ToJson(const TableSchema& schema) {
  Json json;
  json["version"] = kVersion;
  json["id"] = schema.id;
  json["fields"] = FieldsToJson(schema.fields);
  json["highestFieldId"] = schema.highest_field_id;
  json["partitionKeys"] = schema.partition_keys;
  json["primaryKeys"] = schema.primary_keys;
  json["options"] = schema.options;
  if (!schema.comment.empty()) json["comment"] = schema.comment;
  SetOptional(json, "timeMillis", schema.time_millis);
  return json;
}

std::string SerializeSchema(const TableSchema& schema) { return DumpJsonFile(ToJson(schema)); }

TableSchema ParseSchema(std::string_view text, std::string_view path) {
  return ReadJsonFile(text, path, ReadSchema);
}

}  // namespace lakepact::paimon
