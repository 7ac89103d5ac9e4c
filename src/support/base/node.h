#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact {

/// Where something stands in a document.
struct Origin {
  std::string path;
  std::optional<Span> span;

  /// Where a thing stands is no part of its value.
  bool operator==(const Origin&) const { return true; }
};

struct NodeEntry;

/// One value of a YAML or JSON document, with its position. Immutable; copies share their data.
/// Scalars keep their text, so no number passes through a double. A default node is absent.
class Node {
 public:
  /// Scalars are typed by YAML 1.2's core schema: `on`, `NO` and `08:00` are strings.
  enum class Kind { kAbsent, kNull, kBool, kInteger, kFloat, kString, kSequence, kMapping };

  Node() = default;
  static Node Scalar(Kind kind, std::string text, Origin origin = {});
  static Node Sequence(std::vector<Node> items, Origin origin = {});
  static Node Mapping(std::vector<NodeEntry> entries, Origin origin = {});

  Kind kind() const;
  /// Neither absent nor null.
  bool has_value() const { return kind() != Kind::kAbsent && kind() != Kind::kNull; }
  bool is_scalar() const { return has_value() && !is_sequence() && !is_mapping(); }
  bool is_sequence() const { return kind() == Kind::kSequence; }
  bool is_mapping() const { return kind() == Kind::kMapping; }

  /// A scalar's text; empty for anything else.
  const std::string& text() const;
  /// Empty unless this is a sequence.
  std::span<const Node> items() const;
  /// In document order. Empty unless this is a mapping.
  std::span<const NodeEntry> entries() const;
  /// The value under `key`, or an absent node.
  const Node& operator[](std::string_view key) const;

  const Origin& origin() const;
  const std::string& path() const { return origin().path; }
  std::optional<Span> span() const { return origin().span; }

  /// The same kinds and texts, in the same order, wherever they stand.
  bool operator==(const Node& other) const;

 private:
  struct Data;
  explicit Node(std::shared_ptr<const Data> data) : data_(std::move(data)) {}
  std::shared_ptr<const Data> data_;
};

struct NodeEntry {
  Node key;
  Node value;

  bool operator==(const NodeEntry&) const = default;
};

}  // namespace lakepact
