#include <algorithm>
#include <map>
#include <utility>

#include "contract/lint/forms.h"
#include "contract/odcs/odcs.h"
#include "contract/writer/draft.h"

namespace lakepact::contract::odcs {
namespace {

using lint::Form;
using lint::Part;
using lint::Version;

// As much of a value as fits, which may be nothing.
struct Fit {
  Node node;
  bool whole = false;
};

// The parts whose custom properties `RestoreKeys` reads.
bool CanHide(Part part) {
  static constexpr Part kParts[] = {Part::kContract, Part::kServer,  Part::kAsset,
                                    Part::kProperty, Part::kElement, Part::kRule};
  return std::ranges::contains(kParts, part);
}

// The text of v3.2 has these, but its JSON Schema does not.
bool IsUnpublished(std::string_view key) {
  return key == "deprecated" || key == "vendor" || key == "encoding";
}

bool IsOperator(const NodeEntry& entry) {
  return std::ranges::contains(OperatorNames(), entry.key.text());
}

bool HasRepeats(std::span<const Node> items) {
  for (size_t i = 1; i < items.size(); ++i) {
    if (std::ranges::contains(items.first(i), items[i])) return true;
  }
  return false;
}

class Conformer {
 public:
  explicit Conformer(Target& target) : target_(target), version_(VersionOf(target)) {}

  Fit Mapping(const Node& node, Part part, const std::string& owner_variant) {
    if (part == Part::kRule) return Rule(node);
    if (part == Part::kAssetRelationship && node["from"].kind() != node["to"].kind()) return {};
    return Entries(node, part,
                   part == Part::kOptions ? owner_variant : lint::VariantOf(part, node, version_));
  }

 private:
  const lint::Shape& ShapeOf(Part part, const std::string& variant) {
    const auto [entry, is_new] = shapes_.try_emplace({part, variant});
    if (is_new) entry->second = lint::ShapeOf(part, variant, version_);
    return entry->second;
  }

  Fit Entries(const Node& node, Part part, const std::string& variant) {
    const lint::Shape& shape = ShapeOf(part, variant);
    Draft kept;
    std::vector<const NodeEntry*> misfits;
    for (const NodeEntry& entry : node.entries()) {
      const Fit fit = Entry(entry, part, variant);
      kept.Set(entry.key.text(), fit.node);
      if (!fit.whole) misfits.push_back(&entry);
    }
    const auto is_missing = [&](const lint::Key& key) {
      return key.required && !kept.Has(key.name);
    };
    if (std::ranges::any_of(shape.keys, is_missing)) return {};
    // Only where something may be hidden inside it can a mapping that fits have changed.
    if (misfits.empty()) return {CanHide(part) || part == Part::kMap ? kept.Build() : node, true};
    if (!CanHide(part)) return {kept.BuildIfAny(), false};
    for (const NodeEntry* entry : misfits) {
      if (entry->key.text().contains('.') || entry->key.text().empty())
        return {kept.Build(), false};
    }
    for (const NodeEntry* entry : misfits) kept.Hide(entry->key.text(), entry->value);
    target_.misfits += static_cast<int>(misfits.size());
    return {kept.Build(), true};
  }

  Fit Entry(const NodeEntry& entry, Part part, const std::string& variant) {
    const std::string& name = entry.key.text();
    const lint::Shape& shape = ShapeOf(part, variant);
    const lint::Key* key = IsUnpublished(name) ? nullptr : shape.Find(name);
    if (key == nullptr) return shape.closed ? Fit{} : Fit{entry.value, true};
    // Nor does it have the server types that v3.2 adds.
    if (part == Part::kServer && name == "type" && version_ == Version::k320) {
      return Value(entry.value, lint::ShapeOf(part, variant, Version::k310).Find(name)->value, "");
    }
    if (name == "enum" && HasRepeats(entry.value.items())) return {};
    return Value(entry.value, key->value, variant);
  }

  Fit Value(const Node& node, lint::Value value, const std::string& variant) {
    if (value.form == Form::kTeam) {
      value = {Form::kMapping, node.is_sequence() ? Part::kMember : Part::kTeam,
               node.is_sequence()};
    }
    if (value.list) return List(node, value, variant);
    // The JSON Schema makes no exception for the variables of v3.2.
    const Version version = node.text().contains("${") ? Version::k310 : version_;
    if (lint::Misfit(node, value, version)) return {};
    return value.part && node.is_mapping() ? Mapping(node, *value.part, variant) : Fit{node, true};
  }

  Fit List(const Node& node, lint::Value value, const std::string& variant) {
    if (!node.is_sequence()) return {};
    value.list = false;
    bool whole = true;
    const Node kept = ListOf(node.items(), [&](const Node& item) {
      Fit fit = Value(item, value, variant);
      whole = whole && fit.whole;
      return std::move(fit.node);
    });
    return {node.items().empty() ? node : kept, whole};
  }

  // A rule whose check the version cannot state becomes a custom rule for lakepact.
  Fit Rule(const Node& node) {
    const std::string variant = lint::VariantOf(Part::kRule, node, version_);
    const lint::Shape& common = ShapeOf(Part::kRule, "text");
    Draft outer;
    Draft check;
    bool fits = true;
    for (const NodeEntry& entry : node.entries()) {
      const std::string& name = entry.key.text();
      const bool describes = name != "type" && common.Find(name) != nullptr;
      (describes ? outer : check).Set(name, entry.value);
      fits = fits && (describes || Entry(entry, Part::kRule, variant).whole);
    }
    if (version_ >= Version::k310 && variant.contains("compared")) {
      fits = fits && std::ranges::count_if(node.entries(), IsOperator) == 1;
    }
    if (Fit fit = fits ? Entries(node, Part::kRule, variant) : Fit{}; fit.whole) return fit;
    ++target_.misfits;
    outer.SetText("type", "custom").SetText("engine", kEngine).Set("implementation", check.Build());
    return Entries(outer.Build(), Part::kRule, "custom");
  }

  Target& target_;
  Version version_;
  std::map<std::pair<Part, std::string>, lint::Shape> shapes_;
};

}  // namespace

Version VersionOf(const Target& target) {
  return static_cast<Version>(std::to_underlying(Version::k302) + target.minor);
}

Node Conform(const Node& root, Target& target) {
  return Conformer(target).Mapping(root, Part::kContract, "").node;
}

}  // namespace lakepact::contract::odcs
