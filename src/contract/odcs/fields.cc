#include <fmt/format.h>
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract::odcs {
namespace {

constexpr std::string_view kEnforcedPropertyKeys[] = {"name",
                                                      "logicalType",
                                                      "physicalType",
                                                      "required",
                                                      "logicalTypeOptions",
                                                      "physicalName",
                                                      "unique",
                                                      "primaryKey",
                                                      "primaryKeyPosition",
                                                      "partitioned",
                                                      "partitionKeyPosition",
                                                      "partitionPeriod",
                                                      "classification",
                                                      "quality",
                                                      "properties",
                                                      "items",
                                                      "map",
                                                      "enum",
                                                      "relationships",
                                                      "customProperties",
                                                      "pii",
                                                      "sensitive",
                                                      "masking",
                                                      "masking_format",
                                                      "alreadyMasked",
                                                      "rounding"};
// Those that have a member in the model come first.
constexpr std::string_view kDescriptivePropertyKeys[] = {"description",
                                                         "id",
                                                         "type",
                                                         "exactType",
                                                         "nullable",
                                                         "default",
                                                         "carried",
                                                         "assumed",
                                                         "businessName",
                                                         "tags",
                                                         "examples",
                                                         "authoritativeDefinitions",
                                                         "criticalDataElement",
                                                         "encryptedName",
                                                         "transformSourceObjects",
                                                         "transformLogic",
                                                         "transformDescription",
                                                         "semanticType",
                                                         "synonyms",
                                                         "deprecated",
                                                         "context"};
constexpr Names kModelledPropertyKeys = Names(kDescriptivePropertyKeys).first(8);

// The labels of an enum's values have no member in the model.
bool IsModelled(const Node& property, std::string_view key) {
  if (key == "enum") {
    return std::ranges::all_of(property[key].items(),
                               [](const Node& item) { return item.entries().size() < 2; });
  }
  return std::ranges::contains(kEnforcedPropertyKeys, key) ||
         std::ranges::contains(kModelledPropertyKeys, key);
}

void WarnOfNestedKeys(const Node& property, Reader& reader) {
  for (const std::string_view key : {"primaryKey", "partitioned"}) {
    if (!EqualsIgnoreAsciiCase(property[key].text(), "true")) continue;
    reader.Warn(property[key], codes::kNotApplicable,
                fmt::format("\"{}\" on a nested property is not part of the table's key", key),
                "make it a top-level property");
  }
}

Field ReadProperty(const Node& property, std::string name, Context& context, bool top_level) {
  const KeySet keys{.enforced = kEnforcedPropertyKeys,
                    .descriptive = kDescriptivePropertyKeys,
                    .misplaced = OptionNames(),
                    .misplaced_hint = "move it under logicalTypeOptions"};
  if (!keys.Covers(property))
    context.CheckKeys(WithoutProtection(property, context.glossary), keys);
  Field field{
      .id = context.Text(property["id"]),
      .name = std::move(name),
      .physical_name = context.Text(property["physicalName"]),
      .physical_type = Stated(property, "physicalType").text(),
      .required = context.Flag(property["required"]),
      .unique = context.Flag(property["unique"]),
      .classification = context.Text(Stated(property, "classification")),
      .description = context.Text(property["description"]),
      .custom_properties = ReadCustomProperties(property, context),
      .carried = Carry(property, [&](std::string_view key) { return IsModelled(property, key); }),
      .origin = property.origin()};
  ReadLabels(property, context.glossary, field, context);
  field.default_value = Either(property["default"], FindCustom(field.custom_properties, "default"));
  field.spelling = ReadFieldSpelling(
      TakeSettings(field.custom_properties, FieldSpellingKeys(), context), context);
  // A top-level key is made required when its asset orders it.
  if (!top_level && context.Flag(property["primaryKey"])) field.required = true;
  if (!top_level) WarnOfNestedKeys(property, context);
  field.nullable = context.Bool(property["nullable"]).value_or(!field.required);
  if (ReadType(property, field, context)) ReadConstraints(property, field, context);
  ReadFieldRules(property, field, context);
  return field;
}

}  // namespace

void ReadLabels(const Node& property, const Glossary& glossary, Field& field, Reader& reader) {
  ReadProtection(property, glossary, field, reader);
  if (!field.pii && !property["sensitive"].has_value() &&
      EqualsIgnoreAsciiCase(property["criticalDataElement"].text(), "true")) {
    field.sensitive = true;
  }
}

bool CarriesFieldKey(std::string_view key) {
  return key == "enum" ||
         std::ranges::contains(
             Names(kDescriptivePropertyKeys).subspan(kModelledPropertyKeys.size()), key);
}

std::vector<Field> ReadProperties(const Node& owner, Context& context, bool top_level) {
  const std::vector<Node> properties = context.Mappings(owner["properties"]);
  std::vector<Field> fields;
  // The sets below point into the fields, which therefore must not move.
  fields.reserve(properties.size());
  std::unordered_set<std::string_view> names;
  std::unordered_set<std::string_view> stored_names;
  names.reserve(properties.size());
  stored_names.reserve(properties.size());
  for (const Node& property : properties) {
    const Node& name = context.Require(property, "name");
    const Field& field =
        fields.emplace_back(ReadProperty(property, context.Text(name), context, top_level));
    if (field.name.empty()) continue;
    if (!names.insert(field.name).second) {
      context.Fail(name, codes::kDuplicateName,
                   fmt::format("two properties are named \"{}\"", field.name),
                   "rename or remove one");
    } else if (!stored_names.insert(field.stored_name()).second) {
      context.Fail(Either(property["physicalName"], name), codes::kDuplicateName,
                   fmt::format("two properties are stored as \"{}\"", field.stored_name()),
                   "give one another physicalName");
    }
  }
  return fields;
}

Field ReadPart(const Node& node, std::string_view default_name, Context& context) {
  std::string name = context.Text(node["name"]);
  if (name.empty()) name = default_name;
  return ReadProperty(node, std::move(name), context, /*top_level=*/false);
}

}  // namespace lakepact::contract::odcs
