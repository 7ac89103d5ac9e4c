#include "check/cast/stored_field.h"

namespace lakepact::cast {
namespace {

using contract::TypeKind;

contract::Type CastType(const DataType& type) {
  const auto integer = [](int bits) {
    return contract::Type{.kind = TypeKind::kInteger, .bits = bits};
  };
  switch (type.root) {
    case TypeRoot::kBoolean:
      return {.kind = TypeKind::kBoolean};
    case TypeRoot::kTinyInt:
      return integer(8);
    case TypeRoot::kSmallInt:
      return integer(16);
    case TypeRoot::kInt:
      return integer(32);
    case TypeRoot::kBigInt:
      return integer(64);
    case TypeRoot::kFloat:
    case TypeRoot::kDouble:
      return {.kind = TypeKind::kFloat, .bits = type.root == TypeRoot::kFloat ? 32 : 64};
    case TypeRoot::kDecimal:
      return {.kind = TypeKind::kDecimal, .precision = type.precision, .scale = type.scale};
    case TypeRoot::kDate:
      return {.kind = TypeKind::kDate};
    case TypeRoot::kTimestamp:
    case TypeRoot::kTimestampLtz:
      return {.kind = TypeKind::kTimestamp,
              .precision = type.precision,
              .has_timezone = type.root == TypeRoot::kTimestampLtz};
    case TypeRoot::kArray:
      return {.kind = TypeKind::kArray};
    case TypeRoot::kMap:
    case TypeRoot::kMultiset:
      return {.kind = TypeKind::kMap};
    case TypeRoot::kRow:
      return {.kind = TypeKind::kObject};
    default:
      return {.kind = IsBytes(type) ? TypeKind::kBinary : TypeKind::kString};
  }
}

}  // namespace

contract::Field CastField(const DataField& stored) {
  const DataType& type = stored.type;
  contract::Field field{.name = stored.name, .type = CastType(type), .nullable = type.nullable};
  if ((IsText(type) || IsBytes(type)) && type.length < kMaxLength) {
    field.constraints.max_length = type.length;
  }
  for (const DataField& child : type.children) {
    field.type.children.push_back(CastField(child));
  }
  if (type.root == TypeRoot::kMultiset) {
    field.type.children.push_back(CastField({.type = {.root = TypeRoot::kInt, .nullable = false}}));
  }
  return field;
}

}  // namespace lakepact::cast
