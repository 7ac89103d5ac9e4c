#include "lakepact/iceberg/name_mapping.h"

#include <fmt/format.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "lakepact/diagnostic.h"
#include "schemas/iceberg/json.h"
#include "support/base/json.h"

namespace lakepact::iceberg {
namespace {

using MappedFields = std::vector<MappedField>;

const MappedField* FindByName(const MappedFields& fields, std::string_view name) {
  const auto found = std::ranges::find_if(
      fields, [&](const MappedField& field) { return std::ranges::contains(field.names, name); });
  return found == fields.end() ? nullptr : &*found;
}

const MappedField* FindAtAnyDepth(const MappedFields& fields, int id) {
  for (const MappedField& field : fields) {
    if (field.field_id == id) return &field;
    if (const MappedField* found = FindAtAnyDepth(field.fields, id)) return found;
  }
  return nullptr;
}

MappedFields MapFields(const std::vector<Field>& fields) {
  MappedFields mapped;
  mapped.reserve(fields.size());
  for (const Field& field : fields) {
    mapped.push_back({field.id, {field.name}, MapFields(field.type.fields)});
  }
  return mapped;
}

[[noreturn]] void ThrowRepeated(std::string_view what) {
  throw Error(codes::kCorrupt, fmt::format("two fields of the name mapping share the {}", what));
}

MappedFields ReadFields(std::span<const Json> array, std::set<int>& ids) {
  MappedFields fields;
  std::set<std::string> taken;
  for (const Json& json : array) {
    const JsonObject object(json);
    MappedField field{.field_id = object.OptionalInt("field-id")};
    if (field.field_id && !ids.insert(*field.field_id).second) {
      ThrowRepeated(fmt::format("id {}", *field.field_id));
    }
    for (const Json& item : object.OptionalArray("names")) {
      std::string name = JsonString(item, "names");
      if (std::ranges::contains(field.names, name)) continue;
      if (!taken.insert(name).second) ThrowRepeated(fmt::format("name {:?}", name));
      field.names.push_back(std::move(name));
    }
    field.fields = ReadFields(object.OptionalArray("fields"), ids);
    fields.push_back(std::move(field));
  }
  return fields;
}

Json WriteFields(const MappedFields& fields) {
  Json array = Json::array();
  for (const MappedField& field : fields) {
    Json json = Json::object();
    if (field.field_id) json["field-id"] = *field.field_id;
    json["names"] = field.names;
    if (!field.fields.empty()) json["fields"] = WriteFields(field.fields);
    array.push_back(std::move(json));
  }
  return array;
}

}  // namespace

const MappedField* MappedField::Find(std::string_view name) const {
  return FindByName(fields, name);
}

NameMapping NameMapping::FromSchema(const Schema& schema) { return {MapFields(schema.columns())}; }

NameMapping NameMapping::FromJson(std::string_view json) {
  const Json array = ParseJson(json);
  if (!array.is_array()) throw Error(codes::kCorrupt, "the name mapping is not a JSON array");
  std::set<int> ids;
  return {ReadFields(array.get_ref<const Json::array_t&>(), ids)};
}

std::string NameMapping::ToJson() const { return JsonText(WriteFields(fields)); }

const MappedField* NameMapping::Find(std::string_view name) const {
  return FindByName(fields, name);
}

const MappedField* NameMapping::FindById(int field_id) const {
  return FindAtAnyDepth(fields, field_id);
}

}  // namespace lakepact::iceberg
