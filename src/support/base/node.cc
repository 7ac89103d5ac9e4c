#include "support/base/node.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <variant>

namespace lakepact {
namespace {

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
  static const std::string none;
  return is_scalar() ? std::get<std::string>(data_->content) : none;
}

std::span<const Node> Node::items() const {
  if (!is_sequence()) return {};
  return std::get<std::vector<Node>>(data_->content);
}

std::span<const NodeEntry> Node::entries() const {
  if (!is_mapping()) return {};
  return std::get<std::vector<NodeEntry>>(data_->content);
}

[[gnu::flatten]] const Node& Node::operator[](std::string_view key) const {
  static const Node absent;
  if (!data_ || (data_->marks & MarkOf(key)) == 0) return absent;
  for (const NodeEntry& entry : entries()) {
    if (entry.key.text() == key) return entry.value;
  }
  return absent;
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
