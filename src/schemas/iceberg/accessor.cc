#include <algorithm>

#include "lakepact/iceberg/schema.h"
#include "lakepact/iceberg/struct_like.h"
#include "schemas/iceberg/errors.h"

namespace lakepact::iceberg {

Cell Accessor::Get(const StructLike& row) const {
  Cell cell = &row;
  for (const size_t position : path_) {
    if (const auto* datum = std::get_if<Datum>(&cell)) {
      if (IsNull(*datum)) break;
      Refuse("the row has a primitive value where its schema has a struct");
    }
    const StructLike& parent = *std::get<const StructLike*>(cell);
    if (position >= parent.size()) {
      Refuse("the row has a struct of {} values, but its schema has more", parent.size());
    }
    cell = parent.Get(position);
    const auto* const* nested = std::get_if<const StructLike*>(&cell);
    if (nested != nullptr && *nested == nullptr) return Datum();
  }
  return cell;
}

std::optional<Accessor> Schema::AccessorForField(int id) const {
  const Field* target = FindField(id);
  if (target == nullptr) return std::nullopt;
  std::vector<size_t> path;
  for (const Field* field = target; field != nullptr;) {
    const Field* parent = FindParent(field->id);
    const Type& holder = parent == nullptr ? AsStruct() : parent->type;
    if (holder.id != TypeId::kStruct) return std::nullopt;
    path.push_back(static_cast<size_t>(field - holder.fields.data()));
    field = parent;
  }
  std::ranges::reverse(path);
  return Accessor(std::move(path), target->type);
}

}  // namespace lakepact::iceberg
