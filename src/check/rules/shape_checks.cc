#include "check/rules/shape_checks.h"

#include <algorithm>

#include "check/cast/json_text.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::rules {
namespace {

using cast::Column;
using columnar::NestedParts;
using contract::TypeKind;

bool HasItems(const contract::Type& type) {
  return type.kind == TypeKind::kArray || type.kind == TypeKind::kVector;
}

bool HasProperties(const contract::Type& type) {
  return type.kind == TypeKind::kObject || type.kind == TypeKind::kMap;
}

NestedParts Items(const Column& column) {
  if (column.children.empty()) return cast::UnpackJsonArrays(*column.values).parts;
  return {.offsets = column.offsets, .children = {column.children.front().values}};
}

NestedParts Properties(const Column& column) {
  return cast::UnpackJsonObjects(*columnar::ToText(column.raw, columnar::NullFields::kOmit)).parts;
}

ValueCheck CountCheck(NestedParts (*entries)(const Column&), int64_t limit, Side side) {
  return [=](const Column& column) {
    const std::vector<int32_t> offsets = entries(column).offsets;
    return columnar::SelectRows(*column.values, [&](int32_t i) {
      const int64_t count = offsets[i + 1] - offsets[i];
      return side == Side::kMinimum ? count < limit : count > limit;
    });
  };
}

}  // namespace

ValueCheck ItemCountCheck(const contract::Type& type, int64_t limit, Side side) {
  if (type.kind == TypeKind::kMap) return PropertyCountCheck(type, limit, side);
  return HasItems(type) ? CountCheck(Items, limit, side) : nullptr;
}

ValueCheck UniqueItemsCheck(const contract::Type& type) {
  if (!HasItems(type)) return nullptr;
  return [](const Column& column) {
    const NestedParts items = Items(column);
    return cast::RowsWithRepeats(items.offsets, items.children.front());
  };
}

ValueCheck PropertyCountCheck(const contract::Type& type, int64_t limit, Side side) {
  return HasProperties(type) ? CountCheck(Properties, limit, side) : nullptr;
}

ValueCheck RequiredPropertiesCheck(const contract::Type& type, std::vector<std::string> names) {
  if (!HasProperties(type)) return nullptr;
  return [names = std::move(names)](const Column& column) {
    const NestedParts properties = Properties(column);
    const columnar::ValueBytes keys(*properties.children.front());
    return columnar::SelectRows(*column.values, [&](int32_t i) {
      return !std::ranges::all_of(names, [&](const std::string& name) {
        for (int32_t key = properties.offsets[i]; key < properties.offsets[i + 1]; ++key) {
          if (EqualsIgnoreAsciiCase(keys[key], name)) return true;
        }
        return false;
      });
    });
  };
}

}  // namespace lakepact::rules
