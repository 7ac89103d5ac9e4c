#include "contract/export/facets.h"

#include <fmt/format.h>
#include <optional>
#include <utility>

#include "contract/export/avro_names.h"
#include "contract/export/codes.h"
#include "contract/masks.h"
#include "contract/rounding.h"

namespace lakepact::schema_export {
namespace {

using contract::Field;
using contract::TypeKind;
using Facets = std::vector<Facet>;

void AddTypeFacets(const contract::Type& type, const Abilities& abilities, Facets& facets) {
  if (type.kind == TypeKind::kInteger &&
      (type.is_unsigned || type.bits < abilities.narrowest_integer_bits)) {
    facets.emplace_back(codes::kSchemaWidened, "integerFormat",
                        fmt::format("{}{}", type.is_unsigned ? 'u' : 'i', type.bits));
  }
  if (type.kind != TypeKind::kTime && type.kind != TypeKind::kTimestamp) return;
  if (type.precision < 6 && !abilities.coarse_times) {
    facets.emplace_back(codes::kSchemaWidened, "precision", std::to_string(type.precision));
  }
  if (type.has_timezone || !type.default_timezone.empty()) {
    facets.emplace_back(codes::kSchemaTimezone, "defaultTimezone",
                        type.default_timezone.empty() ? "UTC" : type.default_timezone);
  }
}

void AddConstraints(const Field& field, bool native_enum, Facets& facets) {
  const contract::Constraints& limits = field.constraints;
  const auto add = [&](std::string_view key, auto value) {
    facets.emplace_back(codes::kSchemaConstraint, key, std::move(value));
  };
  const auto literal = [&](std::string_view key, const std::optional<contract::Literal>& value) {
    if (value) add(key, value->text);
  };
  const auto count = [&](std::string_view key, std::optional<int64_t> value) {
    if (value) add(key, std::to_string(*value));
  };
  for (const contract::Bound& bound : limits.minimums) {
    add(bound.exclusive ? "exclusiveMinimum" : "minimum", bound.value.text);
  }
  for (const contract::Bound& bound : limits.maximums) {
    add(bound.exclusive ? "exclusiveMaximum" : "maximum", bound.value.text);
  }
  literal("multipleOf", limits.multiple_of);
  count("minLength", limits.min_length);
  count("maxLength", limits.max_length);
  literal("pattern", limits.pattern);
  literal("format", limits.format);
  if (field.type.rounding != contract::Rounding::kNone) {
    add("rounding", std::string(contract::kRoundingNames[std::to_underlying(field.type.rounding)]));
  }
  if (limits.allowed_values && !native_enum) {
    std::vector<std::string> values;
    for (const contract::Literal& value : *limits.allowed_values) values.push_back(value.text);
    add("enum", std::move(values));
  }
  count("minItems", limits.min_items);
  count("maxItems", limits.max_items);
  if (limits.unique_items) add("uniqueItems", "true");
  count("minProperties", limits.min_properties);
  count("maxProperties", limits.max_properties);
  if (!limits.required_properties.empty()) add("requiredProperties", limits.required_properties);
  if (field.unique) add("unique", "true");
}

void AddPolicies(const Field& field, Facets& facets) {
  if (!field.classification.empty()) {
    facets.emplace_back(codes::kSchemaPolicy, "classification", field.classification);
  }
  if (field.pii) facets.emplace_back(codes::kSchemaPolicy, "pii", "true");
  if (field.sensitive) facets.emplace_back(codes::kSchemaPolicy, "sensitive", "true");
  if (field.mask != contract::Mask::kNone) {
    facets.emplace_back(codes::kSchemaPolicy, "masking",
                        std::string(contract::kMaskNames[std::to_underlying(field.mask)]));
  }
}

// A scalar as it is spelt, and anything else in YAML's flow style.
std::string SpellFacet(const Node& node) {
  if (!node.is_sequence() && !node.is_mapping()) return node.has_value() ? node.text() : "null";
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  for (const Node& item : node.items()) add(SpellFacet(item));
  for (const auto& [key, value] : node.entries()) add(key.text() + ": " + SpellFacet(value));
  return node.is_sequence() ? "[" + text + "]" : "{" + text + "}";
}

}  // namespace

std::vector<Facet> FacetsOf(const Column& column, const Abilities& abilities) {
  const Field& field = *column.field;
  Facets facets;
  if (column.role == Column::Role::kNamed && field.required == field.nullable) {
    facets.emplace_back(codes::kSchemaRequired, "required", field.required ? "true" : "false");
  }
  AddTypeFacets(field.type, abilities, facets);
  AddConstraints(field, abilities.enums && IsAvroEnum(column), facets);
  if (field.default_value.has_value()) {
    facets.emplace_back(codes::kSchemaDefault, "default", SpellFacet(field.default_value));
  }
  if (auto names = RuleNames(field.rules); !names.empty()) {
    facets.emplace_back(codes::kSchemaQuality, "quality", std::move(names));
  }
  std::vector<std::string> references;
  for (const contract::Relationship& relationship : field.relationships) {
    for (const auto& target : relationship.to) references.push_back(target.text);
  }
  if (!references.empty()) {
    facets.emplace_back(codes::kSchemaRelationship, "references", std::move(references));
  }
  AddPolicies(field, facets);
  if (column.role != Column::Role::kNamed && !field.description.empty()) {
    facets.emplace_back(codes::kSchemaDescription, "description", field.description);
  }
  return facets;
}

std::vector<std::string> RuleNames(const std::vector<contract::Rule>& rules) {
  std::vector<std::string> names;
  for (const contract::Rule& rule : rules) {
    if (!rule.derived) names.push_back(rule.name.empty() ? rule.origin.path : rule.name);
  }
  return names;
}

}  // namespace lakepact::schema_export
