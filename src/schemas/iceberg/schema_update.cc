// Checks and records each change. schema_update_apply.cc makes the result.

#include "lakepact/iceberg/schema_update.h"

#include <algorithm>
#include <utility>

#include "schemas/iceberg/errors.h"
#include "schemas/iceberg/field_rules.h"
#include "schemas/iceberg/names.h"
#include "support/base/unicode.h"

namespace lakepact::iceberg {
namespace {

[[noreturn]] void RefuseIncompatible(std::string_view name) {
  throw Error(codes::kInvalidArgument,
              fmt::format("{:?} cannot be required: older rows may have no value for it", name),
              "add the column with a default, or allow incompatible changes");
}

std::optional<std::string> DefaultJson(const Field& field, const Type& type, const Datum& value) {
  if (IsNull(value)) return std::nullopt;
  try {
    return ValueToJson(type, value);
  } catch (const Error& error) {
    Refuse("the default of {:?} is invalid: {}", field.name, error.what());
  }
}

}  // namespace

SchemaUpdate::SchemaUpdate(Schema schema, int last_column_id)
    : schema_(std::move(schema)), last_column_id_(last_column_id) {
  if (last_column_id < schema_.highest_field_id()) {
    Refuse("the last column id is {}, but the schema has the id {}", last_column_id,
           schema_.highest_field_id());
  }
  identifiers_.insert_range(schema_.IdentifierFieldNames());
}

SchemaUpdate& SchemaUpdate::AllowIncompatibleChanges() {
  allow_incompatible_ = true;
  return *this;
}

SchemaUpdate& SchemaUpdate::CaseSensitive(bool case_sensitive) {
  case_sensitive_ = case_sensitive;
  return *this;
}

SchemaUpdate& SchemaUpdate::AddColumn(NewColumn column) {
  Parent parent;
  std::string given_name = column.name;
  std::string full_name = column.name;
  if (column.parent) {
    parent = StructToAddTo(*column.parent);
    given_name = *column.parent + '.' + column.name;
    full_name = fmt::format("{}.{}", schema_.FindColumnName(*parent).value_or(""), column.name);
  }
  if (const Field* other = Find(given_name); other != nullptr && !deletes_.contains(other->id)) {
    Refuse("the column {:?} already exists", given_name);
  }
  if (column.required && IsNull(column.default_value) && !allow_incompatible_) {
    RefuseIncompatible(full_name);
  }
  Field field{0, std::move(column.name), std::move(column.type), column.required,
              std::move(column.doc)};
  field.initial_default = DefaultJson(field, field.type, column.default_value);
  field.write_default = field.initial_default;
  NormalizeField(field);
  int last_id = last_column_id_;
  field = std::move(AssignFreshIds(Type::Struct({std::move(field)}), last_id).fields.front());

  last_column_id_ = last_id;
  added_ids_[Key(full_name)] = field.id;
  adds_[parent].push_back(field.id);
  updates_[field.id] = field;
  return *this;
}

SchemaUpdate& SchemaUpdate::DeleteColumn(std::string_view name) {
  const int id = Existing(name).id;
  if (adds_.contains(id) || updates_.contains(id)) {
    Refuse("{:?} cannot be deleted: this update also changes it", name);
  }
  deletes_.insert(id);
  return *this;
}

SchemaUpdate& SchemaUpdate::RenameColumn(std::string_view name, std::string new_name) {
  Change(Pending(Existing(name)), [&](Field& field) { field.name = new_name; });
  if (identifiers_.erase(std::string(name)) > 0) identifiers_.insert(std::move(new_name));
  return *this;
}

SchemaUpdate& SchemaUpdate::PromoteColumn(std::string_view name, const Type& type) {
  const Field& current = ForUpdate(name);
  CheckNotDeleted(current.id);
  if (!type.is_primitive() || !IsPromotionAllowed(current.type, type)) {
    Refuse("the type of {:?} cannot change from {} to {}", name, ToString(current.type),
           ToString(type));
  }
  if (current.type == type) return *this;
  return Change(current, [&](Field& field) {
    field.initial_default = DefaultJson(field, type, field.InitialDefault());
    field.write_default = DefaultJson(field, type, field.WriteDefault());
    field.type = type;
  });
}

SchemaUpdate& SchemaUpdate::RequireColumn(std::string_view name) {
  const Field& current = ForUpdate(name);
  if (current.required) return *this;
  if (!allow_incompatible_ && !(AddedId(name) && current.initial_default)) RefuseIncompatible(name);
  return Change(current, [](Field& field) { field.required = true; });
}

SchemaUpdate& SchemaUpdate::MakeColumnOptional(std::string_view name) {
  const Field& current = ForUpdate(name);
  if (!current.required) return *this;
  return Change(current, [](Field& field) { field.required = false; });
}

SchemaUpdate& SchemaUpdate::UpdateColumnDoc(std::string_view name, std::optional<std::string> doc) {
  const Field& current = ForUpdate(name);
  CheckNotDeleted(current.id);
  if (current.doc == doc) return *this;
  return Change(current, [&](Field& field) { field.doc = std::move(doc); });
}

SchemaUpdate& SchemaUpdate::UpdateColumnDefault(std::string_view name, const Datum& value) {
  const Field& current = ForUpdate(name);
  CheckNotDeleted(current.id);
  const std::optional<std::string> json = DefaultJson(current, current.type, value);
  if (json && json == current.write_default) return *this;
  return Change(current, [&](Field& field) { field.write_default = json; });
}

SchemaUpdate& SchemaUpdate::MoveFirst(std::string_view name) {
  return AddMove(name, Move::To::kFirst, name);
}

SchemaUpdate& SchemaUpdate::MoveBefore(std::string_view name, std::string_view other) {
  return AddMove(name, Move::To::kBefore, other);
}

SchemaUpdate& SchemaUpdate::MoveAfter(std::string_view name, std::string_view other) {
  return AddMove(name, Move::To::kAfter, other);
}

SchemaUpdate& SchemaUpdate::SetIdentifierFields(const std::vector<std::string>& names) {
  identifiers_ = {names.begin(), names.end()};
  identifiers_given_ = true;
  return *this;
}

const Field* SchemaUpdate::Find(std::string_view name) const {
  return case_sensitive_ ? schema_.FindField(name) : schema_.CaseInsensitiveFindField(name);
}

const Field& SchemaUpdate::Existing(std::string_view name) const {
  const Field* field = Find(name);
  if (field == nullptr) Refuse("the schema has no column {:?}", name);
  return *field;
}

const Field& SchemaUpdate::Pending(const Field& field) const {
  const auto found = updates_.find(field.id);
  return found == updates_.end() ? field : found->second;
}

const Field& SchemaUpdate::ForUpdate(std::string_view name) const {
  const std::optional<int> added = Find(name) == nullptr ? AddedId(name) : std::nullopt;
  return added ? updates_.at(*added) : Pending(Existing(name));
}

std::optional<int> SchemaUpdate::AddedId(std::string_view name) const {
  const auto found = added_ids_.find(Key(name));
  return found == added_ids_.end() ? std::nullopt : std::optional(found->second);
}

std::u32string SchemaUpdate::Key(std::string_view name) const {
  return case_sensitive_ ? CodePoints(name) : FoldName(name);
}

SchemaUpdate::Parent SchemaUpdate::ParentOf(int id) const {
  if (const Field* parent = schema_.FindParent(id)) return parent->id;
  for (const auto& [parent, ids] : adds_) {
    if (std::ranges::contains(ids, id)) return parent;
  }
  return std::nullopt;
}

int SchemaUpdate::StructToAddTo(std::string_view name) const {
  const Field* parent = &Existing(name);
  if (parent->type.id == TypeId::kList || parent->type.id == TypeId::kMap) {
    parent = &parent->type.fields.back();
  }
  if (parent->type.id != TypeId::kStruct) {
    Refuse("no field can be added to {:?}: {} is not a struct", name, ToString(parent->type));
  }
  CheckNotDeleted(parent->id);
  return parent->id;
}

void SchemaUpdate::CheckNotDeleted(int id) const {
  if (deletes_.contains(id)) {
    Refuse("{:?} cannot change: this update deletes it", schema_.FindColumnName(id).value_or(""));
  }
}

SchemaUpdate& SchemaUpdate::Change(const Field& field, const std::function<void(Field&)>& change) {
  CheckNotDeleted(field.id);
  Field changed = field;
  change(changed);
  NormalizeField(changed);
  updates_[field.id] = std::move(changed);
  return *this;
}

SchemaUpdate& SchemaUpdate::AddMove(std::string_view name, Move::To to, std::string_view other) {
  const auto id_of = [&](std::string_view column) {
    const std::optional<int> added = AddedId(column);
    return added ? *added : Existing(column).id;
  };
  const Move move{id_of(name), to, id_of(other)};
  if (to != Move::To::kFirst && move.id == move.other_id) {
    Refuse("{:?} cannot move next to itself", name);
  }
  const Parent parent = ParentOf(move.id);
  if (parent && schema_.FindType(*parent)->id != TypeId::kStruct) {
    Refuse("{:?} cannot move: it is part of a list or a map", name);
  }
  if (parent != ParentOf(move.other_id)) Refuse("{:?} cannot move to another struct", name);
  moves_[parent].push_back(move);
  return *this;
}

}  // namespace lakepact::iceberg
