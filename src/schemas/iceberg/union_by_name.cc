#include <unordered_map>
#include <utility>

#include "lakepact/iceberg/schema_update.h"
#include "schemas/iceberg/errors.h"

namespace lakepact::iceberg {

class SchemaUpdate::Union {
 public:
  explicit Union(SchemaUpdate& update) : update_(update) {}

  // What lies deeper is merged first, which decides the order of the new ids.
  void Merge(const Type& incoming, const Type& existing, const std::optional<std::string>& name) {
    if (incoming.fields.empty() && incoming.id == existing.id) return;
    if (incoming.id != existing.id) RefuseType(name.value_or(""), existing, incoming);
    const std::vector<const Field*> partners = Partners(incoming, existing);
    for (size_t i = 0; i < partners.size(); ++i) {
      if (partners[i] == nullptr || !incoming.fields[i].type.is_nested()) continue;
      Merge(incoming.fields[i].type, partners[i]->type, NameOf(*partners[i]));
    }
    for (size_t i = 0; i < partners.size(); ++i) {
      if (partners[i] == nullptr) {
        Add(incoming.fields[i], name);
      } else {
        Update(incoming.fields[i], *partners[i]);
      }
    }
  }

 private:
  [[noreturn]] static void RefuseType(std::string_view name, const Type& from, const Type& to) {
    Refuse("the type of {:?} cannot change from {} to {}", name, ToString(from), ToString(to));
  }

  std::string NameOf(const Field& field) const {
    return std::string(update_.schema_.FindColumnName(field.id).value_or(""));
  }

  // For each incoming field, the existing one of that name, or null.
  std::vector<const Field*> Partners(const Type& incoming, const Type& existing) const {
    std::unordered_map<std::u32string, const Field*> by_name;
    for (const Field& field : existing.fields) {
      if (const auto [other, added] = by_name.emplace(update_.Key(field.name), &field); !added) {
        Refuse("the names {:?} and {:?} collide when case is ignored", NameOf(*other->second),
               NameOf(field));
      }
    }
    std::vector<const Field*> partners;
    partners.reserve(incoming.fields.size());
    for (const Field& field : incoming.fields) partners.push_back(by_name[update_.Key(field.name)]);
    return partners;
  }

  void Add(const Field& field, const std::optional<std::string>& parent) {
    update_.AddColumn({.parent = parent,
                       .name = field.name,
                       .type = field.type,
                       .doc = field.doc,
                       .default_value = field.InitialDefault()});
    update_.UpdateColumnDefault(parent ? *parent + '.' + field.name : field.name,
                                field.WriteDefault());
  }

  void Update(const Field& incoming, const Field& existing) {
    const std::string name = NameOf(existing);
    if (existing.required && !incoming.required) update_.MakeColumnOptional(name);
    const bool keeps_type = existing.type.is_primitive()
                                ? IsPromotionAllowed(incoming.type, existing.type)
                                : !incoming.type.is_primitive();
    if (!keeps_type) update_.PromoteColumn(name, incoming.type);
    if (incoming.doc && incoming.doc != existing.doc) update_.UpdateColumnDoc(name, incoming.doc);
    if (incoming.write_default && (incoming.write_default != existing.write_default ||
                                   incoming.type.id != existing.type.id)) {
      update_.UpdateColumnDefault(name, incoming.WriteDefault());
    }
  }

  SchemaUpdate& update_;
};

SchemaUpdate& SchemaUpdate::UnionByNameWith(const Schema& other) {
  SchemaUpdate merged = *this;
  Union(merged).Merge(other.AsStruct(), schema_.AsStruct(), std::nullopt);
  *this = std::move(merged);
  return *this;
}

}  // namespace lakepact::iceberg
