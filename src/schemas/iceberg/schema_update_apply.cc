#include <algorithm>
#include <span>
#include <utility>

#include "lakepact/iceberg/schema_update.h"
#include "schemas/iceberg/errors.h"
#include "schemas/iceberg/names.h"

namespace lakepact::iceberg {

class SchemaUpdate::Applier {
 public:
  explicit Applier(const SchemaUpdate& update) : update_(update), schema_(update.schema_) {}

  Schema NewSchema() const {
    for (const std::string& name : update_.identifiers_) CheckIdentifierStays(name);
    Type root = Inside(schema_.AsStruct());
    AddAndMove(std::nullopt, root.fields);
    std::vector<int> identifiers = IdentifierIds(root);
    Schema result(std::move(root.fields), 0, std::move(identifiers));
    if (!update_.identifiers_given_ &&
        result.identifier_field_ids() != schema_.identifier_field_ids()) {
      throw Error(codes::kInvalidArgument, "the renames would make another field an identifier",
                  kSetIdentifiers);
    }
    return result;
  }

  void UpdateMapping(Parent parent, std::vector<MappedField>& fields) const {
    for (MappedField& mapped : fields) {
      if (!mapped.field_id) continue;
      UpdateMapping(mapped.field_id, mapped.fields);
      const auto changed = update_.updates_.find(*mapped.field_id);
      if (changed != update_.updates_.end()) GiveName(changed->second.name, mapped, fields);
    }
    for (const int id : Under(update_.adds_, parent)) {
      const Field& added = update_.updates_.at(id);
      fields.push_back(NameMapping::FromSchema(Schema({added})).fields.front());
      GiveName(added.name, fields.back(), fields);
    }
  }

 private:
  static constexpr const char* kSetIdentifiers =
      "call SetIdentifierFields with the full names that they have after the update";

  template <typename T>
  static std::span<const T> Under(const std::map<Parent, std::vector<T>>& map, Parent parent) {
    const auto found = map.find(parent);
    return found == map.end() ? std::span<const T>() : found->second;
  }

  static void GiveName(const std::string& name, MappedField& owner,
                       std::vector<MappedField>& siblings) {
    for (MappedField& sibling : siblings) {
      if (&sibling != &owner) std::erase(sibling.names, name);
    }
    if (!std::ranges::contains(owner.names, name)) owner.names.push_back(name);
  }

  std::string_view NameOf(int id) const { return schema_.FindColumnName(id).value_or(""); }

  void CheckIdentifierStays(const std::string& name) const {
    for (const Field* field = update_.Find(name); field != nullptr;
         field = schema_.FindParent(field->id)) {
      if (!update_.deletes_.contains(field->id)) continue;
      throw Error(
          codes::kInvalidArgument,
          fmt::format("deleting {:?} would delete the identifier {:?}", NameOf(field->id), name),
          kSetIdentifiers);
    }
  }

  std::vector<int> IdentifierIds(const Type& root) const {
    const FieldIndex index(root);
    if (!update_.case_sensitive_) index.FindIgnoringCase("");  // Refuses names that collide.
    std::vector<int> ids;
    for (const std::string& name : update_.identifiers_) {
      const Field* field =
          update_.case_sensitive_ ? index.Find(name) : index.FindIgnoringCase(name);
      if (field == nullptr) {
        throw Error(codes::kInvalidArgument,
                    fmt::format("the identifier {:?} is not in the new schema", name),
                    kSetIdentifiers);
      }
      ids.push_back(field->id);
    }
    return ids;
  }

  // A type with the changes to the fields that it had, at every depth.
  Type Inside(const Type& type) const {
    if (!type.is_nested()) return type;
    if (type.id != TypeId::kStruct) return InsideCollection(type);
    std::vector<Field> fields;
    for (const Field& field : type.fields) {
      if (std::optional<Field> changed = Changed(field)) fields.push_back(*std::move(changed));
    }
    return Type::Struct(std::move(fields));
  }

  // An element or a value has no name, doc or default of its own to change.
  Type InsideCollection(Type type) const {
    const Field& key = type.fields.front();
    const bool key_changes = type.id == TypeId::kMap && IsChanged(key);
    Field& item = type.fields.back();
    std::optional<Field> changed = Changed(item);
    if (key_changes) Refuse("the map key {:?} cannot change", NameOf(key.id));
    if (!changed) Refuse("{:?} cannot be deleted without its list or map", NameOf(item.id));
    item.type = std::move(changed->type);
    item.required = changed->required;
    return type;
  }

  std::optional<Field> Changed(const Field& field) const {
    Field result = update_.Pending(field);
    result.type = Inside(result.type);
    if (update_.deletes_.contains(field.id)) return std::nullopt;
    AddAndMove(field.id, result.type.fields);
    return result;
  }

  bool IsChanged(const Field& field) const {
    return Inside(field.type) != field.type || update_.deletes_.contains(field.id) ||
           update_.updates_.contains(field.id) || update_.adds_.contains(field.id);
  }

  void AddAndMove(Parent parent, std::vector<Field>& fields) const {
    for (const int id : Under(update_.adds_, parent)) fields.push_back(update_.updates_.at(id));
    for (const Move& move : Under(update_.moves_, parent)) {
      update_.CheckNotDeleted(move.id);
      update_.CheckNotDeleted(move.other_id);
      const auto from = std::ranges::find(fields, move.id, &Field::id);
      Field moved = std::move(*from);
      fields.erase(from);
      auto to = fields.begin();
      if (move.to != Move::To::kFirst) to = std::ranges::find(fields, move.other_id, &Field::id);
      fields.insert(move.to == Move::To::kAfter ? to + 1 : to, std::move(moved));
    }
  }

  const SchemaUpdate& update_;
  const Schema& schema_;
};

Schema SchemaUpdate::Apply() const { return Applier(*this).NewSchema(); }

NameMapping SchemaUpdate::UpdateMapping(NameMapping mapping) const {
  Applier(*this).UpdateMapping(std::nullopt, mapping.fields);
  return mapping;
}

}  // namespace lakepact::iceberg
