#include "support/base/node.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <variant>

namespace lakepact {
namespace {

// Inside a function, each would be tested for initialisation on every call.
constinit const std::string kNoText;
constinit const Node kNoNode;

uint32_t MarkOf(std::string_view key) {
  return key.empty() ? 1 : 1U << ((key.size() * 7 + static_cast<uint8_t>(key.front())) % 32);
}

}  // namespace

// The origin comes last, so that looking up a key touches fewer cache lines.
struct Node::Data {
  Kind kind;
  // The marks of a mapping's keys. Readers mostly ask for keys that are absent.
  uint32_t marks = 0;
  std::variant<std::string, std::vector<Node>, std::vector<NodeEntry>> content;
  Origin origin;
};

Node Node::Scalar(Kind kind, std::string text, Origin origin) {
  return Node(std::make_shared<const Data>(kind, 0, std::move(text), std::move(origin)));
}

Node Node::Sequence(std::vector<Node> items, Origin origin) {
  return Node(
      std::make_shared<const Data>(Kind::kSequence, 0, std::move(items), std::move(origin)));
}

Node Node::Mapping(std::vector<NodeEntry> entries, Origin origin) {
  uint32_t marks = 0;
  for (const NodeEntry& entry : entries) marks |= MarkOf(entry.key.text());
  return Node(
      std::make_shared<const Data>(Kind::kMapping, marks, std::move(entries), std::move(origin)));
}

Node::Kind Node::kind() const { return data_ ? data_->kind : Kind::kAbsent; }

const std::string& Node::text() const {
  const auto* const text = data_ ? std::get_if<std::string>(&data_->content) : nullptr;
  return text != nullptr && data_->kind > Kind::kNull ? *text : kNoText;
}

std::span<const Node> Node::items() const {
  const auto* const items = data_ ? std::get_if<std::vector<Node>>(&data_->content) : nullptr;
  return items != nullptr ? *items : std::span<const Node>();
}

std::span<const NodeEntry> Node::entries() const {
  const auto* const all = data_ ? std::get_if<std::vector<NodeEntry>>(&data_->content) : nullptr;
  return all != nullptr ? *all : std::span<const NodeEntry>();
}

[[gnu::flatten]] const Node& Node::operator[](std::string_view key) const {
  if (!data_ || (data_->marks & MarkOf(key)) == 0) return kNoNode;
  for (const NodeEntry& entry : entries()) {
    if (entry.key.text() == key) return entry.value;
  }
  return kNoNode;
}

const Origin& Node::origin() const {
  static const Origin nowhere;
  return data_ ? data_->origin : nowhere;
}

bool Node::operator==(const Node& other) const {
  return kind() == other.kind() && text() == other.text() &&
         std::ranges::equal(items(), other.items()) &&
         std::ranges::equal(entries(), other.entries());
}

}  // namespace lakepact
