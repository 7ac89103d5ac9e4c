#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "contract/odcs/odcs.h"

namespace lakepact::contract::odcs {
namespace {

using enum TypeKind;

template <typename... Kinds>
constexpr unsigned Set(Kinds... kinds) {
  return ((1U << std::to_underlying(kinds)) | ...);
}

constexpr unsigned kNumbers = Set(kInteger, kFloat, kDecimal);
constexpr unsigned kTemporal = Set(kDate, kTime, kTimestamp);
constexpr unsigned kTexts = Set(kString, kBinary);

struct Option {
  std::string_view name;
  unsigned kinds;
  // The same kinds in words.
  std::string_view use;
};

constexpr std::string_view kOrdered = "numbers, dates and times";
constexpr Option kOptions[] = {
    {"minimum", kNumbers | kTemporal, kOrdered},
    {"maximum", kNumbers | kTemporal, kOrdered},
    {"exclusiveMinimum", kNumbers | kTemporal, kOrdered},
    {"exclusiveMaximum", kNumbers | kTemporal, kOrdered},
    {"multipleOf", kNumbers, "numbers"},
    {"precision", kNumbers, "numbers"},
    {"scale", kNumbers, "numbers"},
    {"minLength", kTexts, "text and binary"},
    {"maxLength", kTexts, "text and binary"},
    {"pattern", Set(kString), "text"},
    {"format", kNumbers | kTemporal | kTexts, "text, numbers, dates and times"},
    {"timezone", kTemporal, "times and timestamps"},
    {"defaultTimezone", kTemporal, "times and timestamps"},
    {"minItems", Set(kArray), "arrays"},
    {"maxItems", Set(kArray), "arrays"},
    {"uniqueItems", Set(kArray), "arrays"},
    {"minProperties", Set(kObject, kMap), "objects and maps"},
    {"maxProperties", Set(kObject, kMap), "objects and maps"},
    {"required", Set(kObject, kMap), "objects and maps"},
    {"dimensions", Set(kVector), "vectors"},
    {"elementType", Set(kVector), "vectors"},
};

void CheckOptions(const Node& options, TypeKind kind, Reader& reader) {
  static constexpr std::string_view kOfProperty[] = {"enum", "unique", "quality"};
  constexpr std::string_view kHint = "move it up, beside logicalType";
  const KeySet keys{.enforced = OptionNames(), .misplaced = kOfProperty, .misplaced_hint = kHint};
  if (!keys.Covers(options)) reader.CheckKeys(RefuseProtection(options, kHint, reader), keys);
  for (const auto& [key, value] : options.entries()) {
    const auto* option = std::ranges::find(kOptions, key.text(), &Option::name);
    if (option == std::end(kOptions) || !value.has_value() || (option->kinds & Set(kind)) != 0) {
      continue;
    }
    reader.Fail(key, codes::kNotApplicable,
                fmt::format("\"{}\" applies only to {}", option->name, option->use),
                kind == kArray ? "move it to the logicalTypeOptions of items"
                               : "change the logicalType, or remove the option");
  }
}

// v3.0 makes `inclusive` strict with a boolean; later versions give the strict bound itself.
std::vector<Bound> ReadBounds(const Node& inclusive, const Node& exclusive, TypeKind kind,
                              Reader& reader) {
  std::vector<Bound> bounds;
  const auto add = [&](const Node& node, bool strict) {
    auto value = (Set(kind) & kNumbers) != 0 ? reader.Number(node) : reader.Scalar(node);
    if (value) bounds.push_back({*std::move(value), strict});
  };
  if (exclusive.kind() != Node::Kind::kBool) {
    add(inclusive, false);
    add(exclusive, true);
    return bounds;
  }
  const bool strict = reader.Flag(exclusive);
  if (strict && !inclusive.has_value()) {
    reader.Warn(exclusive, codes::kNotApplicable, "there is no bound to make exclusive",
                "write the bound itself in place of true");
  }
  add(inclusive, strict);
  return bounds;
}

void ReadRange(const Node& options, TypeKind kind, Constraints& constraints, Reader& reader) {
  constraints.minimums = ReadBounds(options["minimum"], options["exclusiveMinimum"], kind, reader);
  constraints.maximums = ReadBounds(options["maximum"], options["exclusiveMaximum"], kind, reader);
  constraints.multiple_of = reader.Number(options["multipleOf"]);
  if (constraints.multiple_of && Approximate(*constraints.multiple_of) <= 0) {
    reader.Fail(options["multipleOf"], codes::kInvalidValue, "multipleOf must be above zero",
                "write a step such as 5 or 0.01");
  }
}

// A number's format is its width, and so part of its type.
std::optional<Literal> ReadFormatConstraint(const Node& format, TypeKind kind, Reader& reader) {
  if (kind == kString || ((Set(kind) & kTemporal) != 0 && !NamesIsoFormat(format.text()))) {
    return reader.Scalar(format);
  }
  return std::nullopt;
}

void ReadRequiredProperties(const Node& list, Field& field, Reader& reader) {
  std::unordered_map<std::string_view, Field*> children;
  if (field.type.kind == kObject && list.has_value()) {
    for (Field& child : field.type.children) children.emplace(child.name, &child);
  }
  for (const Node& item : reader.List(list)) {
    std::string name = reader.Text(item);
    if (const auto child = children.find(name); child != children.end()) {
      child->second->required = true;
      name = child->second->stored_name();
    }
    if (item.is_scalar()) field.constraints.required_properties.push_back(std::move(name));
  }
}

void ReadEnum(const Node& list, Field& field, Reader& reader) {
  std::vector<Literal> values;
  for (const Node& item : reader.List(list)) {
    const bool labelled = item.is_mapping();
    if (labelled && item["value"].kind() == Node::Kind::kAbsent) reader.Require(item, "value");
    if (auto value = reader.Scalar(labelled ? item["value"] : item)) {
      values.push_back(*std::move(value));
    }
  }
  if (!list.is_sequence()) return;
  if ((Set(field.type.kind) & Set(kObject, kArray, kMap, kVector)) != 0) {
    reader.Fail(list, codes::kNotApplicable, "\"enum\" applies only to single values",
                "move it to the items or the property that it limits");
  } else if (list.items().empty()) {
    reader.Fail(list, codes::kInvalidValue, "the enum allows no value",
                "list the values, or remove it");
  }
  field.constraints.allowed_values = std::move(values);
}

}  // namespace

Names OptionNames() {
  static constexpr auto kNames = [] {
    std::array<std::string_view, std::size(kOptions)> names;
    std::ranges::transform(kOptions, names.begin(), &Option::name);
    return names;
  }();
  return kNames;
}

void ReadConstraints(const Node& property, Field& field, Reader& reader) {
  ReadEnum(property["enum"], field, reader);
  const Node& options = property["logicalTypeOptions"];
  if (!reader.IsMapping(options)) return;
  const TypeKind kind = field.type.kind;
  Constraints& constraints = field.constraints;
  CheckOptions(options, kind, reader);
  ReadRange(options, kind, constraints, reader);
  constraints.min_length = reader.Integer(options["minLength"]);
  constraints.max_length = reader.Integer(options["maxLength"]);
  constraints.pattern = reader.Scalar(options["pattern"]);
  constraints.format = ReadFormatConstraint(options["format"], kind, reader);
  constraints.min_items = reader.Integer(options["minItems"]);
  constraints.max_items = reader.Integer(options["maxItems"]);
  constraints.unique_items = reader.Flag(options["uniqueItems"]);
  constraints.min_properties = reader.Integer(options["minProperties"]);
  constraints.max_properties = reader.Integer(options["maxProperties"]);
  ReadRequiredProperties(options["required"], field, reader);
}

}  // namespace lakepact::contract::odcs
