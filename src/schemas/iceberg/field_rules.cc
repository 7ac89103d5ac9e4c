#include "schemas/iceberg/field_rules.h"

#include <cmath>

#include "schemas/iceberg/errors.h"

namespace lakepact::iceberg {
namespace {

bool IsWellFormed(const Type& type) {
  const std::vector<Field>& fields = type.fields;
  switch (type.id) {
    case TypeId::kStruct:
      return true;
    case TypeId::kList:
      return fields.size() == 1 && fields[0].name == "element";
    case TypeId::kMap:
      return fields.size() == 2 && fields[0].name == "key" && fields[0].required &&
             fields[1].name == "value";
    default:
      return ParsePrimitiveType(ToString(type)).has_value() && fields.empty();
  }
}

bool IsFinite(const Datum& value) {
  if (const auto* number = std::get_if<float>(&value)) return std::isfinite(*number);
  const auto* number = std::get_if<double>(&value);
  return number == nullptr || std::isfinite(*number);
}

void NormalizeDefault(const Field& field, std::optional<std::string>& json) {
  if (!json) return;
  try {
    const Datum value = ValueFromJson(field.type, *json);
    if (!IsFinite(value)) Refuse("{} is not a finite number", *json);
    json = IsNull(value) ? std::nullopt : std::optional(ValueToJson(field.type, value));
  } catch (const Error& error) {
    Refuse("the default of {:?} is invalid: {}", field.name, error.what());
  }
}

bool NeedsVersion3(TypeId id) {
  using enum TypeId;
  return id == kUnknown || id == kTimestampNs || id == kTimestampTzNs || id == kVariant ||
         id == kGeometry || id == kGeography;
}

}  // namespace

void NormalizeField(Field& field) {
  if (!IsWellFormed(field.type)) {
    Refuse("the field {:?} has the malformed type {}", field.name, ToString(field.type));
  }
  if (field.required && field.type.id == TypeId::kUnknown) {
    Refuse("the field {:?} has the type unknown, so it cannot be required", field.name);
  }
  for (Field& child : field.type.fields) NormalizeField(child);
  NormalizeDefault(field, field.initial_default);
  NormalizeDefault(field, field.write_default);
}

void CheckIdentifier(const Schema& schema, int id) {
  const Field* field = schema.FindField(id);
  if (field == nullptr) Refuse("the identifier field {} does not exist", id);
  const auto refuse = [&](std::string_view reason) {
    Refuse("{:?} cannot be an identifier: it is {}", schema.FindColumnName(id).value_or(""),
           reason);
  };
  if (!field->type.is_primitive()) refuse("not primitive");
  if (!field->required) refuse("optional");
  if (field->type.id == TypeId::kFloat || field->type.id == TypeId::kDouble) {
    refuse("floating-point");
  }
  std::string_view outermost_problem;
  while ((field = schema.FindParent(field->id)) != nullptr) {
    if (!field->required) outermost_problem = "inside an optional field";
    if (field->type.id != TypeId::kStruct) outermost_problem = "inside a list or a map";
  }
  if (!outermost_problem.empty()) refuse(outermost_problem);
}

void Schema::CheckCompatibility(int format_version) const {
  if (format_version >= 3) return;
  std::string problems;
  for (const auto& [id, name] : IdToName()) {
    const Field& field = *FindField(id);
    if (field.initial_default) {
      problems += fmt::format("\n- an initial default needs version 3: {:?}", name);
    } else if (NeedsVersion3(field.type.id)) {
      problems += fmt::format("\n- the type {} needs version 3: {:?}", ToString(field.type), name);
    }
  }
  if (!problems.empty()) {
    Refuse("the schema does not fit format version {}:{}", format_version, problems);
  }
}

}  // namespace lakepact::iceberg
