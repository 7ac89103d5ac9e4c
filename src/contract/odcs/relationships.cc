#include <utility>

#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract::odcs {
namespace {

using Reference = Relationship::Reference;

std::vector<Reference> ReadReferences(const Node& node, Reader& reader) {
  std::vector<Reference> references;
  for (const Node& item : node.is_scalar() ? std::span(&node, 1) : reader.List(node)) {
    if (auto text = reader.Scalar(item)) references.push_back(ParseReference(*text));
  }
  return references;
}

}  // namespace

Reference ParseReference(const Literal& literal) {
  Reference reference{.text = literal.text, .origin = literal.origin};
  std::string_view text = literal.text;
  if (const size_t hash = text.rfind('#'); hash != std::string_view::npos) {
    reference.file = text.substr(0, hash);
    text.remove_prefix(hash + 1);
  }
  if (text.starts_with('/')) text.remove_prefix(1);
  reference.by_id = text.starts_with("schema/");
  // By id, each step is a section's name and then an id.
  const std::vector<std::string_view> parts = Split(text, reference.by_id ? '/' : '.');
  for (size_t i = reference.by_id ? 1 : 0; i < parts.size(); i += reference.by_id ? 2 : 1) {
    reference.path.emplace_back(parts[i]);
  }
  if (reference.by_id || reference.path.size() > 1) {
    reference.asset = std::move(reference.path.front());
    reference.path.erase(reference.path.begin());
  }
  return reference;
}

std::vector<Relationship> ReadRelationships(const Node& owner, std::vector<Rule>& rules,
                                            Reader& reader) {
  static constexpr std::string_view kModelled[] = {"from", "to"};
  std::vector<Relationship> relationships;
  for (const Node& node : reader.Mappings(owner["relationships"])) {
    const Relationship& relationship = relationships.emplace_back(
        ReadReferences(node["from"], reader), ReadReferences(node["to"], reader),
        Carry(node, kModelled), node.origin());
    std::string targets;
    for (const Reference& to : relationship.to) targets += (targets.empty() ? "" : ",") + to.text;
    rules.push_back(SkippedRule(node, "relationship:" + targets, "relationships are not checked"));
  }
  return relationships;
}

}  // namespace lakepact::contract::odcs
