#include <fmt/format.h>
#include <algorithm>

#include "contract/lakelogic/parts.h"
#include "support/base/text.h"

namespace lakepact::contract::lakelogic {

bool Context::Open(const Node& node, std::string_view enforced, std::string_view descriptive) {
  if (!IsMapping(node)) return false;
  CheckKeys(node, {.enforced = Split(enforced, ' '),
                   .descriptive = Split(descriptive, ' '),
                   .unknown_hint = "remove it, or move it to metadata"});
  return true;
}

const Node& Context::RequireAny(const Node& parent, std::string_view keys) {
  for (const std::string_view key : Split(keys, ' ')) {
    if (parent[key].has_value()) return Require(parent, key);
  }
  return Require(parent, keys.substr(0, keys.find(' ')));
}

std::string Context::TextOr(const Node& node, std::string_view fallback) {
  return node.has_value() ? Text(node) : std::string(fallback);
}

Node Context::Value(const Node& node) { return Scalar(node) ? node : Node(); }

std::vector<std::string> Context::Columns(const Node& node) {
  if (node.is_scalar()) return {node.text()};
  std::vector<std::string> names;
  for (const Node& item : List(node)) {
    if (!item.has_value()) WrongKind(item, "a name", "remove the empty entry");
    if (auto name = Scalar(item)) names.push_back(std::move(name->text));
  }
  return names;
}

step::Pairs<std::string> Context::TextPairs(const Node& node) {
  step::Pairs<std::string> pairs;
  if (!IsMapping(node)) return pairs;
  for (const auto& [key, value] : node.entries()) {
    if (!value.has_value()) WrongKind(key, "a key with a value", "give it one, or remove it");
    pairs.emplace_back(key.text(), Text(value));
  }
  return pairs;
}

step::Pairs<Node> Context::ValuePairs(const Node& node) {
  step::Pairs<Node> pairs;
  if (!IsMapping(node)) return pairs;
  for (const auto& [key, value] : node.entries()) pairs.emplace_back(key.text(), Value(value));
  return pairs;
}

size_t Context::Word(const Node& node, std::string_view words, std::string_view what) {
  return Choice(node, Split(words, ' '), what).value_or(0);
}

Phase Context::ReadPhase(const Node& node, Phase fallback) {
  return node.has_value() ? static_cast<Phase>(Word(node, "pre post", "a phase")) : fallback;
}

std::string Context::LinkName(const Node& node, const Execution& execution) {
  std::string name = Text(node);
  std::vector<std::string_view> names;
  names.reserve(execution.links.size());
  for (const Link& link : execution.links) names.push_back(link.name);
  if (!name.empty() && !FindName(name, names)) {
    Fail(node, codes::kInvalidValue, fmt::format("there is no link named \"{}\"", name),
         names.empty() ? "declare it under \"links\", with a name and a path"
                       : SuggestOneOf(name, names));
  }
  return name;
}

const Node& Any(const Node& parent, std::string_view keys) {
  static const Node kAbsent;
  for (const std::string_view key : Split(keys, ' ')) {
    if (parent[key].has_value()) return parent[key];
  }
  return kAbsent;
}

Node StringNode(std::string_view text) {
  return Node::Scalar(Node::Kind::kString, std::string(text));
}

Node With(const Node& mapping, std::string_view key, Node value) {
  std::vector<NodeEntry> entries(std::from_range, mapping.entries());
  const auto found =
      std::ranges::find_if(entries, [&](const NodeEntry& each) { return each.key.text() == key; });
  if (found == entries.end()) {
    entries.push_back({StringNode(key), std::move(value)});
  } else {
    found->value = std::move(value);
  }
  return Node::Mapping(std::move(entries), mapping.origin());
}

}  // namespace lakepact::contract::lakelogic
