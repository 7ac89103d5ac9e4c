#pragma once

// The part that the YAML and the JSON parser share.

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/node.h"

namespace lakepact {

/// Turns a parser's events into nodes with paths, and enforces the limits of support/base/yaml.h.
/// Throws Error with kLimitExceeded or kSyntax when the document cannot be read any further.
class TreeBuilder {
 public:
  explicit TreeBuilder(Diagnostics& findings) : findings_(findings) {}

  void Scalar(Node::Kind kind, std::string text, Span span, std::string_view anchor = {});
  /// An unquoted `<<`, which as a key merges other mappings into the open one.
  void MergeKey(Span span);
  void Alias(std::string_view anchor, Span span);
  /// `kind` is kSequence or kMapping.
  void Open(Node::Kind kind, Span span, std::string_view anchor = {});
  /// An empty `span` ends the collection where its last value ends.
  void Close(Span span);

  /// Throws a failure that has the path of the value being read.
  [[noreturn]] void Fail(Code code, std::string message, Span span, std::string hint) const;
  /// The path of the value being read.
  std::string Path() const;
  const Node& root() const { return root_; }

 private:
  struct Size {
    size_t nodes = 0;
    size_t bytes = 0;
  };
  struct Anchored {
    Node node;
    Size size;
    size_t height = 0;
  };
  struct Frame {
    bool is_mapping = false;
    std::string path;
    Span span;
    std::string anchor;
    Size size_before;
    size_t height = 1;
    /// In a mapping, keys and values in turn.
    std::vector<Node> children;
    /// Indexes into `children`.
    std::vector<size_t> merge_keys;
  };

  bool ExpectsKey() const;
  void Charge(Size size, size_t height, Span span);
  void Attach(Node node, size_t height, size_t end);
  /// Moves the children out of `frame`.
  std::vector<NodeEntry> Entries(Frame& frame);
  void Report(Code code, const Node& node, std::string message, std::string hint);

  Diagnostics& findings_;
  std::vector<Frame> open_;
  std::unordered_map<std::string, Anchored> anchors_;
  Size size_;
  Node root_;
};

/// Feeds strict JSON to `builder`. Throws Error with kSyntax if `text` is anything else.
void ParseJson(std::string_view text, TreeBuilder& builder);

}  // namespace lakepact
