#include "front/lsp/language/grammar.h"

#include <fmt/format.h>
#include <algorithm>
#include <string>

#include "contract/export/catalog.h"
#include "front/lsp/language/sections.h"
#include "support/base/text.h"

namespace lakepact::lsp {
namespace {

namespace lint = contract::lint;
using contract::Standard;
using lint::Form;
using lint::Part;
using enum Referent;

// The names of the custom properties that lakepact reads on a mapping of this kind.
std::string_view CustomNames(const Node& owner) {
  const auto with_options = [](std::string names, auto options) {
    for (const schema_export::Target& target : schema_export::Targets()) {
      if (target.profile != nullptr) continue;
      for (const std::string_view option : target.format->*options) {
        names += fmt::format(" lakepact.{}.{}", target.format->scope, option);
      }
    }
    return std::string(Trim(names));
  };
  static const std::string of_asset = with_options("", &schema_export::Format::asset_options);
  static const std::string of_field = with_options(
      "lakepact.masking lakepact.alreadyMasked lakepact.pii lakepact.sensitive lakepact.nullable "
      "lakepact.default lakepact.rounding lakepact.partitionPeriod",
      &schema_export::Format::field_options);
  const std::string& path = owner.path();
  if (path.empty()) return "lakelogic lakepact.labels";
  if (!path.starts_with("schema[")) return "";
  if (!path.contains('.')) return of_asset;
  if (std::string_view(path).substr(path.rfind('.')).starts_with(".properties[")) return of_field;
  return "";
}

Expected CustomValue(std::string_view name, const Node& owner) {
  if (owner.path().empty() && (name == "lakelogic" || name == "lakepact")) {
    return {.section = kLakeLogicRoot};
  }
  const std::string_view option = name.substr(name.rfind('.') + 1);
  if (option == "masking") return {.choices = MaskChoices()};
  if (option == "rounding") return {.choices = RoundingChoices()};
  if (option == "partitionPeriod") return {.choices = PeriodChoices()};
  if (option == "identifier-fields" || option == "partition-keys") {
    return {.list = true, .referent = kColumn};
  }
  return {.boolean = option == "pii" || option == "sensitive" || option == "nullable" ||
                     option == "alreadyMasked"};
}

// What the readers make of values that ODCS leaves free.
void Refine(Part part, std::string_view variant, const Node& mapping, const Node& owner,
            KnownKey& key) {
  const std::string_view name = key.name;
  Expected& value = key.value;
  if (part == Part::kProperty || part == Part::kElement) {
    if (name == "physicalType") value.choices = kTypeChoices;
    if (name == "classification") value.choices = "public internal confidential restricted PII";
  } else if (part == Part::kOptions) {
    if (name == "required") value = {.list = true, .referent = kMember};
    if (name == "format" && variant == "string")
      value.choices = "email uuid uri hostname ipv4 ipv6";
    if (name == "format" && (variant == "date" || variant.starts_with("time"))) {
      value.choices = EpochChoices();
    }
  } else if (part == Part::kRule) {
    if (name == "arguments") value.section = kOdcsArguments;
    if (name == "rule") value.choices = "nullCount duplicateCount validValues rowCount";
    if (name == "severity") value.choices = "error warning info";
    if (name == "unit") value.choices = "rows percent";
  } else if (part == Part::kServiceLevel) {
    if (name == "element") value.referent = kReference;
    if (name == "property") value.choices = "latency frequency retention";
  } else if (part == Part::kCustomProperty) {
    if (name == "property") value.choices = CustomNames(owner);
    if (name == "value") value = CustomValue(mapping["property"].text(), owner);
  } else if (part == Part::kContract && name == "status") {
    value.choices = "proposed draft active deprecated retired";
  }
}

Expected FromOdcs(const lint::Value& value, const Node& node) {
  if (value.form == Form::kReferences) return {.list = true, .lone = true, .referent = kReference};
  if (value.form == Form::kTeam) {
    return {.part = node.is_sequence() ? Part::kMember : Part::kTeam, .list = node.is_sequence()};
  }
  return {.part = value.part,
          .list = value.list,
          .boolean = value.form == Form::kBoolean,
          .choices = value.choices};
}

}  // namespace

Grammar::Grammar(Standard standard, const Node& root)
    : version_(lint::NearestVersion(root["apiVersion"].text()).value_or(lint::Version::k310)),
      legacy_(standard == Standard::kLegacyOdcs) {
  if (standard == Standard::kLakeLogic) {
    root_.section = kLakeLogicRoot;
  } else if (standard == Standard::kDataPackage) {
    root_.section = kPackageRoot;
  } else {
    root_.part = Part::kContract;
  }
}

Expected Grammar::At(std::span<const Step> steps) const {
  Expected expected = root_;
  Node owner;
  for (const auto& [parent, key] : steps) {
    if (parent.is_sequence()) {
      expected.list = false;
      continue;
    }
    const std::vector<KnownKey> keys = Keys(expected, parent, owner);
    auto found = std::ranges::find(keys, key.text(), &KnownKey::name);
    if (found == keys.end()) found = std::ranges::find(keys, kAnyColumn, &KnownKey::name);
    if (found == keys.end()) return {};
    expected = found->value;
    owner = parent;
  }
  return expected;
}

std::vector<KnownKey> Grammar::Keys(const Expected& expected, const Node& mapping,
                                    const Node& owner) const {
  if (!expected.part) return KeysOfSection(expected.section);
  const Part part = *expected.part;
  std::vector<KnownKey> keys;
  // The readers also take custom properties as a mapping from their names.
  if (part == Part::kCustomProperty && expected.list && mapping.is_mapping()) {
    for (const std::string_view name : Split(CustomNames(owner), ' ')) {
      if (!name.empty()) keys.push_back({name, CustomValue(name, owner)});
    }
    return keys;
  }
  std::string variant = part == Part::kOptions ? lint::VariantOf(Part::kProperty, owner, version_)
                                               : lint::VariantOf(part, mapping, version_);
  // A metric is what gives a rule this variant, so it has to be on offer before.
  if (part == Part::kRule && variant.empty()) variant = "library compared";
  for (const lint::Key& key : lint::ShapeOf(part, variant, version_).keys) {
    if (key.slip && key.required) continue;
    keys.push_back({key.name, FromOdcs(key.value, mapping[key.name]), key.required});
    Refine(part, variant, mapping, owner, keys.back());
    if (legacy_ && key.value.part == Part::kAsset) keys.back().value.part = Part::kProperty;
  }
  return keys;
}

}  // namespace lakepact::lsp
