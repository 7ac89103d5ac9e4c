#include "check/rules/key_column.h"

#include <fmt/format.h>
#include <span>
#include <utility>

#include "support/sql/database.h"

namespace lakepact::rules {
namespace {

using contract::Field;
using contract::TypeKind;

// Kinds whose values SQL compares with each other as they are.
TypeKind Family(TypeKind kind) {
  if (kind == TypeKind::kInteger || kind == TypeKind::kFloat) return TypeKind::kDecimal;
  return kind == TypeKind::kDate ? TypeKind::kTimestamp : kind;
}

}  // namespace

KeyColumn::KeyColumn(const std::vector<const Field*>& path) : top_(path.front()) {
  for (const Field* field : path) {
    const std::string name = sql::QuoteIdentifier(field->stored_name());
    if (sql_.empty()) {
      sql_ = name;
    } else if (is_list_) {
      sql_ = fmt::format("list_transform({}, lambda item: (item).{})", sql_, name);
    } else {
      sql_ = fmt::format("({}).{}", sql_, name);
    }
    for (; field->type.kind == TypeKind::kArray && !field->type.children.empty();
         field = field->type.children.data()) {
      if (std::exchange(is_list_, true)) sql_ = fmt::format("flatten({})", sql_);
    }
    family_ = Family(field->type.kind);
    in_map_ = in_map_ || family_ == TypeKind::kMap;
  }
}

KeyColumn KeyColumn::Of(const contract::Asset& asset, const cast::FieldRef& field) {
  const Field* current = &asset.fields[field.path.front()];
  std::vector path = {current};
  for (const int child : std::span(field.path).subspan(1)) {
    const bool is_element = current->type.kind == TypeKind::kArray;
    current = &current->type.children[child];
    if (!is_element) path.push_back(current);
  }
  return KeyColumn(path);
}

std::string KeyColumn::ComparedWith(const KeyColumn& other) const {
  return fmt::format("{}({}){}", is_list_ ? "unnest" : "", sql_,
                     family_ == other.family_ ? "" : "::VARCHAR");
}

bool IsTextMasked(const Field& field, contract::Mask mask) {
  return field.mask == mask && field.type.kind == TypeKind::kString;
}

}  // namespace lakepact::rules
