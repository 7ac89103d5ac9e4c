#pragma once

// The parts of the LakeLogic reader. Each is in the lakelogic_*.cc file named above it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/labels.h"
#include "contract/model.h"
#include "contract/reader.h"

namespace lakepact::contract::lakelogic {

// lakelogic_context.cc
/// A reader with LakeLogic's idioms. A list of words is one text with spaces between them.
class Context : public Reader {
 public:
  explicit Context(Diagnostics& findings) : Reader(findings), findings_(findings) {}
  Diagnostics& findings() { return findings_; }

  /// Whether `node` is a mapping. If it is, checks its keys, as KeySet describes them.
  bool Open(const Node& node, std::string_view enforced, std::string_view descriptive = {});
  /// The value under the first of `keys` that has one, with a finding if none has.
  const Node& RequireAny(const Node& parent, std::string_view keys);
  std::string Needed(const Node& parent, std::string_view keys) {
    return Text(RequireAny(parent, keys));
  }
  std::string TextOr(const Node& node, std::string_view fallback);
  /// A scalar that keeps its kind, or an absent node.
  Node Value(const Node& node);
  /// One name or a list of them.
  std::vector<std::string> Columns(const Node& node);
  step::Pairs<std::string> TextPairs(const Node& node);
  step::Pairs<Node> ValuePairs(const Node& node);
  /// The index of the node's text among `words`; 0 if it has none.
  size_t Word(const Node& node, std::string_view words, std::string_view what);
  Phase ReadPhase(const Node& node, Phase fallback);
  /// The name of one of the asset's links.
  std::string LinkName(const Node& node, const Execution& execution);

 private:
  Diagnostics& findings_;
};

/// The value under the first of `keys` that has one, or an absent node.
const Node& Any(const Node& parent, std::string_view keys);
Node StringNode(std::string_view text);
/// `mapping` with `value` under `key`, in place of what was there.
Node With(const Node& mapping, std::string_view key, Node value);

// lakelogic_fields.cc
/// Adds or amends the asset's fields. Returns `model` with only what ODCS cannot say of them.
Node ReadModel(const Node& model, const Glossary& glossary, Asset& asset, Context& context);
/// Empty after a finding, or if `node` has no value.
std::optional<Type> ReadType(const Node& node, Context& context);

// lakelogic_rules.cc
/// For an asset that has its links.
void ReadQuality(const Node& quality, Asset& asset, Context& context);
/// The rules in one entry of `row_rules`, or of a field's `rules`.
std::vector<Rule> ReadRowRules(const Node& entry, const Execution& execution, Context& context);
/// A promise that a run reports as skipped.
Rule UncheckedRule(const Node& node, std::string name, std::string reason);

// lakelogic_transformations.cc
/// For an `execution` that has its links.
void ReadTransformations(const Node& list, Execution& execution, Context& context);

// lakelogic_inputs.cc
/// `source`, `server`, `links` and `schema_policy`.
void ReadInputs(const Node& block, Execution& execution, Context& context);
/// `table:a.b` names a table, and so does `a.b` if `may_be_table`; anything else is a path.
Place ReadPlace(const Node& node, const Node& format, bool may_be_table, Context& context);
Place ReadTableName(const Node& node, const Node& format, Context& context);
/// Adds a Feature for each of `keys` that is switched on in `parent`.
void NoteFeatures(const Node& parent, std::string_view prefix, std::string_view keys,
                  Execution& execution);

// lakelogic_outputs.cc
/// `materialization`, `quarantine`, `service_levels` and the keys, for an asset with its fields.
void ReadOutputs(const Node& block, Asset& asset, Context& context);

}  // namespace lakepact::contract::lakelogic
