#include "contract/storage_type.h"

#include <fmt/format.h>

#include "contract/literals.h"

namespace lakepact::contract {
namespace {

DataType StoredDecimal(int precision, int scale) {
  return {.root = TypeRoot::kDecimal, .precision = precision, .scale = scale};
}

DataType IntegerType(const Type& type) {
  const int signed_bits = type.bits + (type.is_unsigned ? 1 : 0);
  if (signed_bits <= 32) return {.root = TypeRoot::kInt};
  if (signed_bits <= 64) return {.root = TypeRoot::kBigInt};
  return StoredDecimal(type.bits == 64 ? 20 : 38, 0);
}

DataType StoredType(const Type& type) {
  if (IsShapeless(type)) return {.root = TypeRoot::kVarChar};
  switch (type.kind) {
    case TypeKind::kBoolean:
      return {.root = TypeRoot::kBoolean};
    case TypeKind::kInteger:
      return IntegerType(type);
    case TypeKind::kFloat:
      return {.root = type.bits == 32 ? TypeRoot::kFloat : TypeRoot::kDouble};
    case TypeKind::kDecimal:
      return StoredDecimal(type.precision, type.scale);
    case TypeKind::kBinary:
      return {.root = TypeRoot::kVarBinary};
    case TypeKind::kDate:
      return {.root = TypeRoot::kDate};
    case TypeKind::kTimestamp:
      return {.root = type.has_timezone ? TypeRoot::kTimestampLtz : TypeRoot::kTimestamp,
              .precision = 6};
    case TypeKind::kObject:
      return {.root = TypeRoot::kRow};
    case TypeKind::kArray:
    case TypeKind::kVector:
      return {.root = TypeRoot::kArray};
    case TypeKind::kMap:
      return {.root = TypeRoot::kMap};
    // Paimon stores a time in milliseconds, which Iceberg would read as microseconds.
    case TypeKind::kTime:
    case TypeKind::kString:
      break;
  }
  return {.root = TypeRoot::kVarChar};
}

Field VectorElement(const Field& vector) {
  const std::string& name = vector.type.element_type;
  Field element{.type = {.kind = TypeKind::kFloat, .bits = name == "float64" ? 64 : 32},
                .nullable = false,
                .origin = vector.origin};
  if (name == "int8" || name == "uint8") {
    element.type = {.kind = TypeKind::kInteger, .bits = 8, .is_unsigned = name == "uint8"};
  }
  return element;
}

}  // namespace

void CompleteShape(Field& field, Diagnostics& findings) {
  Type& type = field.type;
  const auto refuse = [&](std::string_view what, std::string hint) {
    findings.Add({.code = codes::kUnsupported,
                  .message = fmt::format("\"{}\" is {}, which a table cannot store",
                                         field.stored_name(), what),
                  .path = field.origin.path,
                  .span = field.origin.span,
                  .hint = std::move(hint)});
  };
  if (type.kind == TypeKind::kVector) {
    if (type.element_type == "binary") {
      refuse("a binary vector", "declare the packed bits with physicalType: binary");
    }
    type.children = {VectorElement(field)};
  }
  if (type.kind == TypeKind::kDecimal && (type.precision < 1 || type.precision > 38)) {
    refuse(fmt::format("a decimal of {} digits", type.precision), "use at most 38 digits");
  }
  if (type.kind == TypeKind::kMap && !type.children.empty()) type.children[0].nullable = false;
  for (Field& child : type.children) {
    if (child.type.rounding == Rounding::kNone) child.type.rounding = type.rounding;
    CompleteShape(child, findings);
  }
}

bool KeepsColumn(const Field& field, const DataType& stored) {
  const Type& type = field.type;
  if (!type.is_implied) return type.has_implied_zone && IsTimestamp(stored);
  // Text has no bounds, so it cannot stand in for a type that has some.
  const Constraints& limits = field.constraints;
  if (stored.root == TypeRoot::kVarChar) {
    return limits.minimums.empty() && limits.maximums.empty() && !limits.multiple_of;
  }
  if (type.kind == TypeKind::kDate || type.kind == TypeKind::kTimestamp) {
    return stored.root == TypeRoot::kDate || IsTimestamp(stored);
  }
  return IsOrdered(type) && !IsTemporal(type) && stored.root >= TypeRoot::kInt &&
         stored.root <= TypeRoot::kDecimal;
}

bool IsShapeless(const Type& type) {
  return type.children.empty() && (type.kind == TypeKind::kObject ||
                                   type.kind == TypeKind::kArray || type.kind == TypeKind::kMap);
}

bool IsTemporal(const Type& type) {
  return type.kind == TypeKind::kDate || type.kind == TypeKind::kTime ||
         type.kind == TypeKind::kTimestamp;
}

DataField ToStoredField(const Field& field) {
  DataField stored{.name = field.stored_name(), .type = StoredType(field.type)};
  stored.type.nullable = field.nullable;
  if (!field.description.empty()) stored.description = field.description;
  for (const Field& child : field.type.children) {
    DataField stored_child = ToStoredField(child);
    if (field.type.kind != TypeKind::kObject) stored_child = {.type = std::move(stored_child.type)};
    stored.type.children.push_back(std::move(stored_child));
  }
  return stored;
}

std::string ChildSuffix(const Type& type, int child) {
  if (type.kind == TypeKind::kObject) return "." + type.children[child].stored_name();
  if (type.kind == TypeKind::kMap) return child == 0 ? ".key" : ".value";
  return "[]";
}

std::string Describe(const Type& type) {
  switch (type.kind) {
    case TypeKind::kBoolean:
      return "boolean";
    case TypeKind::kInteger:
      return fmt::format("{}{}-bit integer", type.is_unsigned ? "unsigned " : "", type.bits);
    case TypeKind::kFloat:
      if (!type.is_exact || type.rounding != Rounding::kNone) return "number";
      return fmt::format("number that a {} holds exactly", type.bits == 32 ? "float" : "double");
    case TypeKind::kDecimal:
      return fmt::format("decimal({}, {})", type.precision, type.scale);
    case TypeKind::kString:
      return "UTF-8 text";
    case TypeKind::kBinary:
      return "binary";
    case TypeKind::kDate:
      return "date";
    case TypeKind::kTime:
      return "time";
    case TypeKind::kTimestamp:
      return "timestamp";
    case TypeKind::kObject:
      return "object";
    case TypeKind::kArray:
      return "array";
    case TypeKind::kMap:
      return "map";
    case TypeKind::kVector:
      break;
  }
  return "vector";
}

}  // namespace lakepact::contract
