#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "contract/datapackage/datapackage.h"
#include "contract/epoch.h"
#include "contract/label_words.h"
#include "contract/mask_keys.h"
#include "contract/physical_type.h"
#include "contract/rounding.h"
#include "contract/spelled_values.h"
#include "support/base/text.h"

namespace lakepact::contract::datapackage {
namespace {

using enum TypeKind;

constexpr std::string_view kFieldKeys[] = {
    "name",          "type",        "format",    "description",      "constraints", "categories",
    "missingValues", "decimalChar", "groupChar", "bareNumber",       "trueValues",  "falseValues",
    "delimiter",     "itemType",    "rounding",  "lakepact.rounding"};

struct FieldType {
  std::string_view name;
  TypeKind kind;
  ValueForm form = ValueForm::kPlain;
};

// The types that a list's items may have come first.
constexpr size_t kItemTypeCount = 7;
constexpr FieldType kTypes[] = {{"string", kString},
                                {"integer", kInteger},
                                {"number", kFloat},
                                {"boolean", kBoolean},
                                {"date", kDate},
                                {"time", kTime},
                                {"datetime", kTimestamp},
                                {"object", kObject},
                                {"array", kArray},
                                {"list", kArray},
                                {"year", kInteger, ValueForm::kYear},
                                {"yearmonth", kString, ValueForm::kYearMonth},
                                {"duration", kString, ValueForm::kDuration},
                                {"geopoint", kString, ValueForm::kGeopoint},
                                {"geojson", kObject, ValueForm::kGeojson},
                                {"any", kString}};

constexpr auto kTypeNames = [] {
  std::array<std::string_view, std::size(kTypes)> names;
  std::ranges::transform(kTypes, names.begin(), &FieldType::name);
  return names;
}();

// Null, with a finding, for a name that is not among the first `count` types.
const FieldType* FindType(const Node& name, size_t count, Reader& reader) {
  if (!name.has_value()) return &kTypes[0];
  const auto index = reader.Choice(name, Names(kTypeNames).first(count), "a field type",
                                   codes::kUnknownLogicalType);
  return index ? &kTypes[*index] : nullptr;
}

// Keeps only the keys that the standard defines for the type.
FieldSpelling ReadSpelling(const Node& node, const FieldType& type, Reader& reader) {
  std::vector<NodeEntry> settings;
  for (const NodeEntry& entry : node.entries()) {
    const std::string& key = entry.key.text();
    const bool of_numbers = key == "decimalChar" || key == "groupChar" || key == "bareNumber";
    const bool of_booleans = key == "trueValues" || key == "falseValues";
    if (key == "missingValues" || (of_booleans && type.kind == kBoolean) ||
        (of_numbers && (type.kind == kInteger || type.kind == kFloat))) {
      settings.push_back(entry);
    } else if (of_numbers || of_booleans) {
      reader.Warn(entry.key, codes::kNotApplicable,
                  fmt::format("\"{}\" has no effect on a field of type {}", key, type.name),
                  "change the type, or remove it");
    }
  }
  // An integer has no decimal point, so "." is free to group its digits.
  if (type.kind == kInteger && node["groupChar"].text() == "." &&
      !node["decimalChar"].has_value()) {
    settings.push_back(
        {Node::Scalar(Node::Kind::kString, "decimalChar"), Node::Scalar(Node::Kind::kString, ",")});
  }
  FieldSpelling spelling =
      ReadFieldSpelling(Node::Mapping(std::move(settings), node.origin()), reader);
  spelling.form = type.form;
  if (type.kind == kBoolean) {
    if (!spelling.true_values) spelling.true_values = DefaultBooleanWords(true);
    if (!spelling.false_values) spelling.false_values = DefaultBooleanWords(false);
  }
  return spelling;
}

void ReadStrptime(const Node& format, Field& field, Reader& reader) {
  std::string_view pattern = format.text();
  if (pattern.starts_with("fmt:")) pattern.remove_prefix(4);
  if (const std::optional<Epoch> epoch = EpochNamed(pattern)) {
    field.constraints.format = {std::string(kEpochFormats[std::to_underlying(epoch->unit)]),
                                format.origin()};
    return;
  }
  if (pattern != "any" && !pattern.contains('%')) {
    reader.Fail(format, codes::kInvalidValue,
                fmt::format("\"{}\" is not a strptime pattern", pattern),
                "write default, any, epoch_millis, or a pattern such as %d/%m/%Y");
  }
  field.spelling.strptime = pattern;
}

void ReadFieldFormat(const Node& format, const FieldType& type, Field& field, Reader& reader) {
  const std::string name = reader.Text(format);
  if (name.empty() || name == "default") return;
  if (type.kind == kDate || type.kind == kTime || type.kind == kTimestamp) {
    ReadStrptime(format, field, reader);
  } else if (type.name == "string" && name == "binary") {
    field.type = DefaultType(kBinary);
    field.spelling.form = ValueForm::kBase64;
  } else if (type.name == "string") {
    field.constraints.format = reader.Scalar(format);
  } else if (type.name == "geopoint" && (name == "array" || name == "object")) {
    field.spelling.form = name == "array" ? ValueForm::kGeopointArray : ValueForm::kGeopointObject;
  } else if (type.name == "geojson" && name == "topojson") {
    field.spelling.form = ValueForm::kTopojson;
  } else {
    reader.Warn(format, codes::kNotApplicable,
                fmt::format("\"{}\" is not a format of the type {}", name, type.name),
                "remove it, or write default");
  }
}

void ReadList(const Node& node, Field& field, Reader& reader) {
  const std::string delimiter = reader.Text(node["delimiter"]);
  field.spelling.list_delimiter = delimiter.empty() ? "," : delimiter;
  if (const FieldType* const item = FindType(node["itemType"], kItemTypeCount, reader)) {
    field.type.children.push_back(
        {.name = "element", .type = DefaultType(item->kind), .origin = node.origin()});
  }
}

// The standard has no keys for these, so they come from among the custom properties.
void ReadFieldLabels(const Node& node, const Glossary& glossary, Field& field, Reader& reader) {
  ReadProtection(node, glossary, field, reader);
  field.classification = node["classification"].text();
  // In an export, a name with our prefix would stand for a key of ODCS.
  const Node others = WithoutProtection(node, glossary);
  for (CustomProperty& property : field.custom_properties) {
    if (others[property.name].has_value()) continue;
    property.name = std::string(WithoutOurPrefix(property.name));
  }
  if (field.classification.empty()) field.classification = node["lakepact.classification"].text();
  std::erase_if(field.custom_properties, [](const CustomProperty& property) {
    if (property.name == "classification") return property.value.is_scalar();
    return IsAmong(property.name,
                   "masking masking_format alreadyMasked already_masked pii sensitive");
  });
}

}  // namespace

Field ReadField(const Node& node, const Glossary& glossary, Reader& reader) {
  Field field{.name = reader.Text(reader.Require(node, "name")),
              .description = reader.Text(node["description"]),
              .custom_properties = OtherKeys(node, kFieldKeys, reader),
              .carried = CarryTitle(node),
              .origin = node.origin()};
  ReadFieldLabels(node, glossary, field, reader);
  if (node["default"].has_value()) field.default_value = node["default"];
  const FieldType* const type = FindType(node["type"], std::size(kTypes), reader);
  if (type == nullptr) return field;
  field.type = DefaultType(type->kind);
  if (type->form == ValueForm::kYear) field.type.bits = 32;
  field.spelling = ReadSpelling(node, *type, reader);
  ReadFieldFormat(node["format"], *type, field, reader);
  if (type->name == "list") ReadList(node, field, reader);
  ReadRounding(Either(node["lakepact.rounding"], node["rounding"]), field.type, reader);
  ReadConstraints(node, field, reader);
  return field;
}

}  // namespace lakepact::contract::datapackage
