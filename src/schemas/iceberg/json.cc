#include "schemas/iceberg/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <utility>

#include "lakepact/diagnostic.h"
#include "support/base/json.h"

namespace lakepact::iceberg {
namespace {

constexpr int kMaxDepth = 400;

void CheckDepth(std::string_view text) {
  int64_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      if (c == '\\') ++i;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if ((c == '[' || c == '{') && ++depth > kMaxDepth) {
      throw Error(codes::kCorrupt, "the JSON is nested too deeply");
    }
  }
}

// Schemas

Json FieldsToJson(const std::vector<Field>& fields);

Json TypeToJson(const Type& type) {
  if (!type.is_nested()) return ToString(type);
  if (type.id == TypeId::kStruct)
    return {{"type", "struct"}, {"fields", FieldsToJson(type.fields)}};
  Json json = {{"type", type.id == TypeId::kList ? "list" : "map"}};
  for (const Field& child : type.fields) {
    json[child.name + "-id"] = child.id;
    json[child.name] = TypeToJson(child.type);
    if (child.name != "key") json[child.name + "-required"] = child.required;
  }
  return json;
}

Json FieldsToJson(const std::vector<Field>& fields) {
  Json array = Json::array();
  for (const Field& field : fields) {
    Json json = {{"id", field.id}, {"name", field.name}, {"required", field.required}};
    json["type"] = TypeToJson(field.type);
    if (field.doc) json["doc"] = *field.doc;
    if (field.initial_default) json["initial-default"] = ParseJson(*field.initial_default);
    if (field.write_default) json["write-default"] = ParseJson(*field.write_default);
    array.push_back(std::move(json));
  }
  return array;
}

std::vector<Field> FieldsFromJson(const JsonObject& parent);

[[noreturn]] void ThrowUnknownType(const std::string& name) {
  throw Error(codes::kUnsupported, fmt::format("{:?} is not a known Iceberg type", name));
}

Type TypeFromJson(const Json& json) {
  if (json.is_string()) {
    const auto& name = json.get_ref<const std::string&>();
    std::optional<Type> type = ParsePrimitiveType(name);
    if (!type) ThrowUnknownType(name);
    return *std::move(type);
  }
  const JsonObject object(json);
  const std::string kind = object.String("type");
  if (kind == "struct") return Type::Struct(FieldsFromJson(object));
  if (kind == "list") {
    return Type::List(object.Int("element-id"), TypeFromJson(object.Get("element")),
                      object.Bool("element-required"));
  }
  if (kind != "map") ThrowUnknownType(kind);
  return Type::Map(object.Int("key-id"), TypeFromJson(object.Get("key")), object.Int("value-id"),
                   TypeFromJson(object.Get("value")), object.Bool("value-required"));
}

std::vector<Field> FieldsFromJson(const JsonObject& parent) {
  std::vector<Field> fields;
  for (const Json& json : parent.Array("fields")) {
    const JsonObject object(json);
    Field& field = fields.emplace_back();
    field.id = object.Int("id");
    field.name = object.String("name");
    field.type = TypeFromJson(object.Get("type"));
    field.required = object.Bool("required");
    field.doc = object.OptionalString("doc");
    if (const Json* value = object.Find("initial-default")) field.initial_default = value->dump();
    if (const Json* value = object.Find("write-default")) field.write_default = value->dump();
  }
  return fields;
}

}  // namespace

void ThrowNotJson() { throw Error(codes::kCorrupt, "the text is not valid JSON"); }

void ThrowMissing(std::string_view key) {
  throw Error(codes::kCorrupt, fmt::format("\"{}\" is missing", key));
}

void ThrowWrongType(std::string_view key, std::string_view expected) {
  throw Error(codes::kCorrupt, fmt::format("\"{}\" does not hold {}", key, expected));
}

void RequireObject(const Json& json) {
  if (json.is_object()) return;
  throw Error(codes::kCorrupt, fmt::format("expected a JSON object, found {}", json.type_name()));
}

Json ParseJson(std::string_view text) {
  CheckDepth(text);
  Json json = TryReadJson(text);
  if (json.is_discarded()) ThrowNotJson();
  return json;
}

int64_t JsonLong(const Json& value, std::string_view key) {
  // Some writers print a snapshot id unsigned. It is only ever compared, so its bits will do.
  if (value.is_number_unsigned() && key.ends_with("snapshot-id")) {
    return static_cast<int64_t>(value.get<uint64_t>());
  }
  if (!value.is_number_integer() ||
      (value.is_number_unsigned() && !std::in_range<int64_t>(value.get<uint64_t>()))) {
    ThrowWrongType(key, "a 64-bit integer");
  }
  return value.get<int64_t>();
}

int JsonInt(const Json& value, std::string_view key) {
  const int64_t number = JsonLong(value, key);
  if (!std::in_range<int>(number)) ThrowWrongType(key, "a 32-bit integer");
  return static_cast<int>(number);
}

std::string JsonString(const Json& value, std::string_view key) {
  if (!value.is_string()) ThrowWrongType(key, "text");
  return value.get<std::string>();
}

JsonObject::JsonObject(const Json& json) : json_(&json) { RequireObject(json); }

const Json* JsonObject::Find(const char* key) const {
  const auto found = json_->find(key);
  return found == json_->end() || found->is_null() ? nullptr : &*found;
}

const Json& JsonObject::Get(const char* key) const {
  const Json* value = Find(key);
  if (value == nullptr) ThrowMissing(key);
  return *value;
}

bool JsonObject::Bool(const char* key) const {
  if (!Get(key).is_boolean()) ThrowWrongType(key, "true or false");
  return Get(key).get<bool>();
}

int JsonObject::Int(const char* key) const { return JsonInt(Get(key), key); }
int64_t JsonObject::Long(const char* key) const { return JsonLong(Get(key), key); }
std::string JsonObject::String(const char* key) const { return JsonString(Get(key), key); }

std::span<const Json> JsonObject::Array(const char* key) const {
  if (!Get(key).is_array()) ThrowWrongType(key, "an array");
  return Get(key).get_ref<const Json::array_t&>();
}

std::optional<int> JsonObject::OptionalInt(const char* key) const {
  return Find(key) != nullptr ? std::optional(Int(key)) : std::nullopt;
}

std::optional<int64_t> JsonObject::OptionalLong(const char* key) const {
  return Find(key) != nullptr ? std::optional(Long(key)) : std::nullopt;
}

std::optional<std::string> JsonObject::OptionalString(const char* key) const {
  return Find(key) != nullptr ? std::optional(String(key)) : std::nullopt;
}

std::span<const Json> JsonObject::OptionalArray(const char* key) const {
  return Find(key) != nullptr ? Array(key) : std::span<const Json>();
}

std::map<std::string, std::string> JsonObject::OptionalStringMap(const char* key) const {
  std::map<std::string, std::string> map;
  const Json* object = Find(key);
  if (object == nullptr) return map;
  if (!object->is_object()) ThrowWrongType(key, "an object");
  for (const auto& [name, value] : object->get_ref<const Json::object_t&>()) {
    map[name] = value.is_string() ? value.get<std::string>() : ExactJsonText(value);
  }
  return map;
}

Json SchemaToJson(const Schema& schema) {
  Json json = {{"type", "struct"}, {"schema-id", schema.schema_id()}};
  if (!schema.identifier_field_ids().empty()) {
    json["identifier-field-ids"] = schema.identifier_field_ids();
  }
  json["fields"] = FieldsToJson(schema.columns());
  return json;
}

Schema SchemaFromJson(const Json& json) {
  const JsonObject object(json);
  std::vector<int> identifiers;
  for (const Json& id : object.OptionalArray("identifier-field-ids")) {
    identifiers.push_back(JsonInt(id, "identifier-field-ids"));
  }
  try {
    return Schema(FieldsFromJson(object), object.OptionalInt("schema-id").value_or(0),
                  std::move(identifiers));
  } catch (const Error& error) {
    if (error.code() != codes::kInvalidArgument) throw;
    throw Error(codes::kCorrupt, error.what());
  }
}

Schema Schema::FromJson(std::string_view json) { return SchemaFromJson(ParseJson(json)); }
std::string Schema::ToJson() const { return JsonText(SchemaToJson(*this)); }

Json PartitionFieldsToJson(const PartitionSpec& spec) {
  Json array = Json::array();
  for (const PartitionField& field : spec.fields) {
    array.push_back({{"name", field.name},
                     {"transform", field.transform.ToString()},
                     {"source-id", field.source_id},
                     {"field-id", field.field_id}});
  }
  return array;
}

std::string PartitionFieldsText(const PartitionSpec& spec) {
  return JsonText(PartitionFieldsToJson(spec));
}

PartitionSpec PartitionSpecFromJson(int spec_id, std::span<const Json> fields) {
  PartitionSpec spec{.spec_id = spec_id};
  for (const Json& json : fields) {
    const JsonObject object(json);
    // Version 1 may leave the ids to their positions.
    const int position_id = kFirstPartitionFieldId + static_cast<int>(spec.fields.size());
    spec.fields.push_back({.source_id = object.Int("source-id"),
                           .field_id = object.OptionalInt("field-id").value_or(position_id),
                           .name = object.String("name"),
                           .transform = Transform::Parse(object.String("transform"))});
  }
  return spec;
}

}  // namespace lakepact::iceberg
