#include "lakepact/iceberg/schema.h"

#include <algorithm>
#include <utility>

#include "schemas/iceberg/errors.h"
#include "schemas/iceberg/field_rules.h"
#include "schemas/iceberg/names.h"

namespace lakepact::iceberg {
namespace {

std::string_view NonEmpty(std::string_view name) {
  if (name.empty()) Refuse("a column's name is empty");
  return name;
}

const Type* TypeOf(const Field* field) { return field == nullptr ? nullptr : &field->type; }

// The ids of the names that `find` knows.
std::vector<int> IdsOf(const std::vector<std::string>& names, const auto& find) {
  std::vector<int> ids;
  for (const std::string& name : names) {
    if (const Field* field = find(name)) ids.push_back(field->id);
  }
  return ids;
}

}  // namespace

struct Schema::Data {
  explicit Data(Type type) : root(std::move(type)), index(root) {}

  Type root;
  FieldIndex index;
  int schema_id = 0;
  int highest_field_id = 0;
  std::vector<int> identifier_field_ids;
  Aliases aliases;
  std::map<int, std::string_view> alias_by_id;
};

Schema::Schema(std::vector<Field> columns, int schema_id, std::vector<int> identifier_field_ids,
               Aliases aliases) {
  std::ranges::for_each(columns, NormalizeField);
  std::ranges::sort(identifier_field_ids);
  identifier_field_ids.erase(std::ranges::unique(identifier_field_ids).begin(),
                             identifier_field_ids.end());
  auto data = std::make_shared<Data>(Type::Struct(std::move(columns)));
  data->schema_id = schema_id;
  data->identifier_field_ids = std::move(identifier_field_ids);
  if (!data->root.fields.empty()) data->highest_field_id = data->root.fields.front().id;
  for (const auto& [id, entry] : data->index.entries()) {
    data->highest_field_id = std::max(data->highest_field_id, id);
  }
  data->aliases = std::move(aliases);
  for (const auto& [alias, id] : data->aliases) {
    if (const auto [other, added] = data->alias_by_id.emplace(id, alias); !added) {
      Refuse("the aliases {:?} and {:?} share the id {}", other->second, alias, id);
    }
  }
  data_ = std::move(data);
  for (const int id : data_->identifier_field_ids) CheckIdentifier(*this, id);
}

int Schema::schema_id() const { return data_->schema_id; }
const std::vector<Field>& Schema::columns() const { return data_->root.fields; }
const Type& Schema::AsStruct() const { return data_->root; }
int Schema::highest_field_id() const { return data_->highest_field_id; }
const std::vector<int>& Schema::identifier_field_ids() const { return data_->identifier_field_ids; }

std::vector<std::string> Schema::IdentifierFieldNames() const {
  std::vector<std::string> names;
  for (const int id : identifier_field_ids()) names.push_back(data_->index.Find(id)->full_name);
  return names;
}

const Field* Schema::FindField(int id) const {
  const FieldIndex::Entry* entry = data_->index.Find(id);
  return entry == nullptr ? nullptr : entry->field;
}

const Field* Schema::FindField(std::string_view name) const {
  return data_->index.Find(NonEmpty(name));
}

const Field* Schema::CaseInsensitiveFindField(std::string_view name) const {
  return data_->index.FindIgnoringCase(NonEmpty(name));
}

const Type* Schema::FindType(int id) const { return TypeOf(FindField(id)); }
const Type* Schema::FindType(std::string_view name) const { return TypeOf(FindField(name)); }

const Field* Schema::FindParent(int id) const {
  const FieldIndex::Entry* entry = data_->index.Find(id);
  return entry == nullptr ? nullptr : entry->parent;
}

std::optional<std::string_view> Schema::FindColumnName(int id) const {
  const FieldIndex::Entry* entry = data_->index.Find(id);
  if (entry == nullptr) return std::nullopt;
  return entry->full_name;
}

std::map<int, std::string> Schema::IdToName() const {
  std::map<int, std::string> names;
  for (const auto& [id, entry] : data_->index.entries()) names.emplace(id, entry.full_name);
  return names;
}

Schema Schema::Select(const std::vector<std::string>& names) const {
  if (std::ranges::contains(names, "*")) return *this;
  return SelectIds(IdsOf(names, [&](std::string_view name) { return data_->index.Find(name); }));
}

Schema Schema::CaseInsensitiveSelect(const std::vector<std::string>& names) const {
  if (std::ranges::contains(names, "*")) return *this;
  return SelectIds(
      IdsOf(names, [&](std::string_view name) { return data_->index.FindIgnoringCase(name); }));
}

bool Schema::SameSchema(const Schema& other) const {
  return columns() == other.columns() && identifier_field_ids() == other.identifier_field_ids();
}

const Schema::Aliases& Schema::aliases() const { return data_->aliases; }

std::optional<int> Schema::AliasToId(std::string_view alias) const {
  const auto found = aliases().find(alias);
  return found == aliases().end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string_view> Schema::IdToAlias(int id) const {
  const auto found = data_->alias_by_id.find(id);
  return found == data_->alias_by_id.end() ? std::nullopt : std::optional(found->second);
}

std::map<int, const Field*> Schema::IndexFields(std::span<const Schema> schemas) {
  std::map<int, const Schema*> by_schema_id;
  for (const Schema& schema : schemas) by_schema_id.emplace(schema.schema_id(), &schema);
  std::map<int, const Field*> fields;
  for (const auto& [schema_id, schema] : by_schema_id) {
    for (const auto& [id, entry] : schema->data_->index.entries()) fields[id] = entry.field;
  }
  return fields;
}

}  // namespace lakepact::iceberg
