#include <utility>

#include "lakepact/iceberg/schema.h"
#include "schemas/iceberg/errors.h"

namespace lakepact::iceberg {
namespace {

// The ids above are reserved for metadata columns.
constexpr int kMaxFieldId = 2'147'483'447;

int NextId(int& last_id) {
  if (last_id >= kMaxFieldId) Refuse("no field id is left after {}", last_id);
  return ++last_id;
}

void Renumber(Type& type, const auto& new_id) {
  for (Field& field : type.fields) field.id = new_id(field.id);
  for (Field& field : type.fields) Renumber(field.type, new_id);
}

}  // namespace

Type AssignFreshIds(Type type, int& last_id) {
  Renumber(type, [&](int) { return NextId(last_id); });
  return type;
}

Schema AssignFreshIds(const Schema& schema, int& last_id, const Schema& base) {
  std::map<int, int> new_ids;
  Type root = schema.AsStruct();
  Renumber(root, [&](int id) {
    const std::string_view name = schema.FindColumnName(id).value_or("");
    const Field* known = base.columns().empty() ? nullptr : base.FindField(name);
    return new_ids[id] = known != nullptr ? known->id : NextId(last_id);
  });
  std::vector<int> identifiers = schema.identifier_field_ids();
  for (int& id : identifiers) id = new_ids.at(id);
  return Schema(std::move(root.fields), 0, std::move(identifiers));
}

}  // namespace lakepact::iceberg
