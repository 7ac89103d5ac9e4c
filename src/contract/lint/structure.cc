#include <fmt/format.h>
#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>

#include "contract/lint/checks.h"
#include "contract/lint/forms.h"
#include "support/base/text.h"

namespace lakepact::contract::lint {
namespace {

// A key whose value should differ between the entries of a list.
struct Distinct {
  std::optional<Part> part;
  std::string_view key;
  Code code;
  Severity severity;
};

constexpr Distinct kDistinct[] = {
    {std::nullopt, "id", codes::kDuplicateId, Severity::kError},
    {Part::kServer, "server", codes::kDuplicateName, Severity::kError},
    {Part::kEnumValue, "value", codes::kDuplicateValue, Severity::kError},
    {Part::kCustomProperty, "property", codes::kDuplicateName, Severity::kWarning},
    {Part::kRule, "name", codes::kDuplicateName, Severity::kWarning},
    {Part::kProperty, "primaryKeyPosition", codes::kDuplicateValue, Severity::kWarning},
    {Part::kProperty, "partitionKeyPosition", codes::kDuplicateValue, Severity::kWarning},
};

// A mapping, and what it is.
struct Place {
  const Node& node;
  Part part;
  std::string variant;
};

class StructureChecker {
 public:
  StructureChecker(Version version, Diagnostics& findings)
      : version_(version), findings_(findings) {}

  void CheckMapping(const Node& node, Part part, std::string_view owner_variant) {
    const Place place{
        node, part,
        part == Part::kOptions ? std::string(owner_variant) : VariantOf(part, node, version_)};
    const Shape& shape = ShapeAt(place, version_);
    for (const auto& [name, value] : node.entries()) {
      const Key* key = shape.Find(name.text());
      if (key == nullptr) {
        ReportUnknown(place, name);
      } else if (!IsMissing(*key, value)) {
        CheckEntry(place, *key, value);
      }
    }
    for (const Key& key : shape.keys) {
      if (key.required && IsMissing(key, node[key.name])) ReportMissing(place, key);
    }
    if (part == Part::kRule) CheckOperators(place);
    if (part == Part::kAssetRelationship) CheckSides(node);
  }

 private:
  const Shape& ShapeAt(const Place& place, Version version) {
    const auto [entry, is_new] = shapes_.try_emplace({place.part, place.variant, version});
    if (is_new) entry->second = ShapeOf(place.part, place.variant, version);
    return entry->second;
  }

  static bool IsMissing(const Key& key, const Node& value) {
    const bool takes_null = key.value.form == Form::kAny || key.value.form == Form::kScalar;
    return key.required && (takes_null ? value.kind() == Node::Kind::kAbsent : !value.has_value());
  }

  // The first later version that has the key and, if `value` is given, takes that value for it.
  std::optional<Version> LaterVersion(const Place& place, std::string_view name,
                                      const Node* value) {
    for (int i = std::to_underlying(version_) + 1; i <= std::to_underlying(Version::k320); ++i) {
      const auto later = static_cast<Version>(i);
      const Key* key = ShapeAt(place, later).Find(name);
      if (key == nullptr) continue;
      if (value == nullptr || (!key->value.list && !Misfit(*value, key->value, later)))
        return later;
    }
    return std::nullopt;
  }

  Diagnostic NeedsVersion(const Node& at, std::string_view subject, Version later) const {
    return Problem(at.origin(), codes::kNeedsVersion,
                   fmt::format("{} is not in ODCS {}", subject, VersionName(version_)),
                   fmt::format("declare \"apiVersion: {}\"", VersionName(later)));
  }

  void ReportSlip(const Node& at, std::string_view demand, std::string hint) {
    findings_.Add(AsWarning(
        Problem(at.origin(), codes::kSchemaSlip,
                fmt::format("the JSON Schema of ODCS {} demands {}, though the standard does not",
                            VersionName(version_), demand),
                std::move(hint))));
  }

  void ReportMissing(const Place& place, const Key& key) {
    if (key.slip) {
      return ReportSlip(
          place.node, fmt::format("\"{}\" here", key.name),
          place.part == Part::kServer ? "declare \"apiVersion: v3.0.2\"" : "add a logicalType");
    }
    if (key.name == "rule" && place.node["metric"].has_value()) return;  // Reported at "metric".
    findings_.Add(Problem(place.node.origin(), codes::kMissingKey,
                          fmt::format("\"{}\" is missing, which ODCS {} requires of {}", key.name,
                                      VersionName(version_), ShapeAt(place, version_).noun),
                          fmt::format("add \"{}:\" with a value", key.name)));
  }

  void ReportUnknown(const Place& place, const Node& name) {
    const Shape& shape = ShapeAt(place, version_);
    Diagnostic finding;
    bool blocks = shape.closed;
    if (const auto later = LaterVersion(place, name.text(), nullptr)) {
      finding = NeedsVersion(name, fmt::format("\"{}\" on {}", name.text(), shape.noun), *later);
      blocks |= name.text() == "metric" && !place.node["rule"].has_value();
    } else {
      std::vector<std::string_view> unused;
      for (const Key& key : shape.keys) {
        if (!place.node[key.name].has_value()) unused.push_back(key.name);
      }
      std::string hint = SuggestClosest(name.text(), unused);
      if (hint.empty() && !blocks) return;
      if (hint.empty()) hint = WhereItBelongs(place, name.text());
      finding = Problem(name.origin(), codes::kUnknownKey,
                        fmt::format("ODCS {} has no key \"{}\" in {}", VersionName(version_),
                                    name.text(), shape.noun),
                        std::move(hint));
    }
    findings_.Add(blocks ? std::move(finding) : AsWarning(std::move(finding)));
  }

  std::string WhereItBelongs(const Place& place, std::string_view name) {
    static constexpr std::string_view kOurs[] = {
        "masking",  "masking_format", "alreadyMasked",  "pii", "phi", "sensitive",
        "nullable", "default",        "partitionPeriod"};
    if (place.part == Part::kProperty && std::ranges::contains(kOurs, name)) {
      return fmt::format("write it as the custom property \"lakepact.{}\"", name);
    }
    if (ShapeAt({place.node, place.part, std::string(kAnyVariant)}, version_).Find(name) ==
        nullptr) {
      return "remove it, or move it to customProperties";
    }
    if (place.part == Part::kServer) return "this type of server does not take it";
    if (place.part == Part::kRule) return "give the rule the type or the metric that takes it";
    return "give the property the logicalType that takes it";
  }

  void CheckEntry(const Place& place, const Key& key, const Node& node) {
    Value value = key.value;
    if (value.form == Form::kTeam) {
      value = {Form::kMapping, node.is_sequence() ? Part::kMember : Part::kTeam,
               node.is_sequence()};
    }
    if (value.list && node.is_sequence()) return CheckList(node, value);
    std::optional<Diagnostic> misfit =
        value.list
            ? WrongKind(node, "a list", "start each entry with \"- \", or write [a, b]", version_)
            : Misfit(node, value, version_);
    if (!misfit) {
      if (value.part && node.is_mapping()) CheckMapping(node, *value.part, place.variant);
    } else if (const auto later = LaterVersion(place, key.name, &node); !later) {
      findings_.Add(*std::move(misfit));
    } else if (key.slip) {
      ReportSlip(node, "a whole number here",
                 fmt::format("declare \"apiVersion: {}\"", VersionName(*later)));
    } else {
      findings_.Add(NeedsVersion(node,
                                 node.is_scalar()
                                     ? fmt::format("\"{}: {:.60}\"", key.name, node.text())
                                     : fmt::format("this form of \"{}\"", key.name),
                                 *later));
    }
  }

  void CheckList(const Node& list, const Value& value) {
    for (const Node& item : list.items()) {
      if (auto misfit = Misfit(item, value, version_)) {
        findings_.Add(*std::move(misfit));
      } else if (value.part) {
        CheckMapping(item, *value.part, "");
      }
    }
    if (!value.part || list.items().size() < 2) return;
    for (const Distinct& distinct : kDistinct) {
      if (distinct.part.value_or(*value.part) == *value.part) CheckDistinct(list, distinct);
    }
  }

  void CheckDistinct(const Node& list, const Distinct& distinct) {
    std::unordered_set<std::string_view> seen;
    for (const Node& item : list.items()) {
      const Node& value = item[distinct.key];
      const bool unset =
          distinct.key.ends_with("Position") && ParseInt64(value.text()).value_or(0) < 1;
      if (!value.is_scalar() || unset || seen.insert(value.text()).second) continue;
      findings_.Add(At(value.origin(), {.code = distinct.code,
                                        .severity = distinct.severity,
                                        .message = fmt::format("two entries have \"{}: {:.60}\"",
                                                               distinct.key, value.text()),
                                        .hint = "change or remove one"}));
    }
  }

  void CheckOperators(const Place& rule) {
    if (version_ < Version::k310 || !rule.variant.contains("compared")) return;
    const Shape& shape = ShapeAt(rule, version_);
    int count = 0;
    for (const auto& [name, value] : rule.node.entries()) {
      if (!name.text().starts_with("must") || shape.Find(name.text()) == nullptr || ++count == 1)
        continue;
      findings_.Add(
          Problem(name.origin(), codes::kInvalidValue,
                  fmt::format("ODCS {} allows one operator in a rule", VersionName(version_)),
                  "use mustBeBetween, or write a rule for each operator"));
    }
    if (count > 0) return;
    findings_.Add(Problem(rule.node.origin(), codes::kMissingKey,
                          fmt::format("an operator is missing, which ODCS {} requires of this rule",
                                      VersionName(version_)),
                          "add one such as \"mustBe: 0\""));
  }

  void CheckSides(const Node& relationship) {
    const Node& from = relationship["from"];
    const Node& to = relationship["to"];
    if (!from.has_value() || !to.has_value() || from.is_sequence() == to.is_sequence()) return;
    findings_.Add(WrongKind(to, from.is_sequence() ? "a list" : "one reference",
                            "write \"from\" and \"to\" in the same form", version_));
  }

  Version version_;
  Diagnostics& findings_;
  std::map<std::tuple<Part, std::string, Version>, Shape> shapes_;
};

}  // namespace

void CheckStructure(const Node& root, Version version, Diagnostics& findings) {
  StructureChecker(version, findings).CheckMapping(root, Part::kContract, "");
}

}  // namespace lakepact::contract::lint
