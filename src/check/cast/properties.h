#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "contract/model.h"
#include "support/base/text.h"

namespace lakepact::cast {

inline bool HasKeys(const contract::Type& type) {
  return type.kind == contract::TypeKind::kObject || type.kind == contract::TypeKind::kMap;
}

/// The position of the declared property with this name, or else with it in another case.
inline std::optional<size_t> FindProperty(const contract::Type& type, std::string_view name) {
  auto found = std::ranges::find(type.children, name, &contract::Field::stored_name);
  if (found == type.children.end()) {
    found = std::ranges::find_if(type.children, [&](const contract::Field& child) {
      return EqualsIgnoreAsciiCase(child.stored_name(), name);
    });
  }
  if (found == type.children.end()) return std::nullopt;
  return found - type.children.begin();
}

/// Whether the field is an object with declared properties, or holds one.
inline bool DeclaresProperties(const contract::Field& field) {
  const std::vector<contract::Field>& children = field.type.children;
  return field.type.kind == contract::TypeKind::kObject
             ? !children.empty()
             : std::ranges::any_of(children, DeclaresProperties);
}

/// Whether the field has the rule `<name>.unknownFields`, which asks for `kNoUnknownProperties`.
inline bool QuarantinesUnknownProperties(const contract::Asset& asset,
                                         const contract::Field& field) {
  return asset.execution.schema_policy.unknown_fields ==
             contract::SchemaPolicy::UnknownFields::kQuarantine &&
         DeclaresProperties(field);
}

inline constexpr std::string_view kNoUnknownProperties =
    "without a value in a property that the contract does not name";

}  // namespace lakepact::cast
