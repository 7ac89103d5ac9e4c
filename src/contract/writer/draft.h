#pragma once

// The parts of the ODCS writer. Each is in the file named above it.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/lint/vocabulary.h"
#include "contract/model.h"
#include "contract/server_system.h"
#include "support/base/node.h"

namespace lakepact::contract::odcs {

/// One attempt to write a contract in v3.`minor`.
struct Target {
  int minor = 0;
  /// The same for the file that the contract was read from; 0 if that was not ODCS. What the author
  /// wrote with a key of that version is not recast to fit an earlier one.
  int source_minor = 0;
  /// By which the reader will take each `physicalType`.
  System system = System::kNone;
  /// How many things the version has had no place for.
  int misfits = 0;
};

// draft.cc
Node TextNode(std::string_view text);
Node BoolNode(bool value);
Node IntegerNode(int64_t value);
/// A number if `text` is one, else text.
Node NumberNode(std::string_view text);
/// A number or a boolean if `kind` is of that sort and the literal spells one, else text.
Node ValueNode(const Literal& literal, TypeKind kind);

/// The list of what `write` makes of each item, less the absent nodes. Absent if that is empty.
template <typename Items, typename Write>
Node ListOf(const Items& items, Write write) {
  std::vector<Node> nodes;
  for (const auto& item : items) {
    if (Node node = write(item); node.kind() != Node::Kind::kAbsent)
      nodes.push_back(std::move(node));
  }
  return nodes.empty() ? Node() : Node::Sequence(std::move(nodes));
}

/// A mapping that is being written. Its `customProperties` come last.
class Draft {
 public:
  Draft() = default;
  explicit Draft(const Node& mapping);

  /// Adds or replaces a key. An absent node, an empty text and false leave the mapping as it is.
  Draft& Set(std::string_view key, const Node& value);
  Draft& SetText(std::string_view key, std::string_view text);
  Draft& SetFlag(std::string_view key, bool flag);
  Draft& SetCount(std::string_view key, std::optional<int64_t> count);
  /// Sets a key for other tools, which the reader does not record.
  Draft& Assume(std::string_view key, const Node& value);
  /// Gives the reader this value for the key, through a custom property. Null takes the key away.
  Draft& Hide(std::string_view key, const Node& value);
  /// Sets the keys that `in_place` accepts, all by default, and hides the others under `carried`.
  Draft& Carry(const Carried& carried, bool (*in_place)(std::string_view) = nullptr);
  /// `settings` join the property `lakepact`.
  Draft& AddCustom(std::span<const CustomProperty> properties, const Node& settings = {});

  bool Has(std::string_view key) const;
  Node Build() const;
  /// Absent in place of an empty mapping.
  Node BuildIfAny() const { return entries_.empty() ? Node() : Build(); }

 private:
  std::vector<NodeEntry> entries_;
  std::vector<Node> custom_;
  std::vector<Node> assumed_;
};

// types.cc
/// Sets the type and the constraints, but for the enum. `parts` are the written `Type::children`.
void WriteType(const Field& field, bool is_key, std::vector<Node> parts, Draft& draft,
               Target& target);

// rules.cc
/// Absent for a derived rule. `field` is null for a rule of the asset.
Node WriteRule(const Rule& rule, const Field* field, Target& target);
/// The field's enum as a rule, for the versions that have no `enum`.
Node WriteEnumRule(const Field& field, const Target& target);
Node WriteRelationship(const Relationship& relationship);

// conform.cc
lint::Version VersionOf(const Target& target);
/// Hides whatever the version's JSON Schema would reject.
Node Conform(const Node& root, Target& target);

}  // namespace lakepact::contract::odcs
