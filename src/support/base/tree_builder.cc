#include "support/base/tree_builder.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "support/base/yaml.h"

namespace lakepact {
namespace {

std::string ChildPath(std::string_view parent, std::string_view key) {
  if (parent.empty()) return std::string(key);
  std::string path(parent.size() + 1 + key.size(), '.');
  parent.copy(path.data(), parent.size());
  key.copy(path.data() + parent.size() + 1, key.size());
  return path;
}

// Most mappings have so few keys that hashing them costs more than comparing them.
class KeySet {
 public:
  // False if it was there.
  bool Add(std::string_view key) {
    if (std::ranges::contains(std::span(few_).first(count_), key)) return false;
    if (count_ == few_.size()) return others_.insert(key).second;
    few_[count_++] = key;
    return true;
  }

 private:
  std::array<std::string_view, 8> few_;
  size_t count_ = 0;
  std::unordered_set<std::string_view> others_;
};

}  // namespace

void TreeBuilder::Scalar(Node::Kind kind, std::string text, Span span, std::string_view anchor) {
  std::string path = ExpectsKey() ? ChildPath(open_.back().path, text) : Path();
  const Size size{.nodes = 1, .bytes = text.size() + path.size()};
  Charge(size, 0, span);
  // A key is a name, even if it is spelt `null` or `1`.
  Node node = Node::Scalar(ExpectsKey() ? Node::Kind::kString : kind, std::move(text),
                           {std::move(path), span});
  if (!anchor.empty()) anchors_[std::string(anchor)] = {.node = node, .size = size};
  Attach(std::move(node), 0, span.end);
}

void TreeBuilder::MergeKey(Span span) {
  if (ExpectsKey()) open_.back().merge_keys.push_back(open_.back().children.size());
  Scalar(Node::Kind::kString, "<<", span);
}

void TreeBuilder::Alias(std::string_view anchor, Span span) {
  const auto found = anchors_.find(std::string(anchor));
  if (found == anchors_.end()) {
    Fail(codes::kSyntax, fmt::format("the alias *{} has no complete anchor before it", anchor),
         span, fmt::format("define &{} earlier, or quote the value if it is text", anchor));
  }
  Charge(found->second.size, found->second.height, span);
  Attach(found->second.node, found->second.height, span.end);
}

void TreeBuilder::Open(Node::Kind kind, Span span, std::string_view anchor) {
  Frame frame{.is_mapping = kind == Node::Kind::kMapping,
              .path = Path(),
              .span = span,
              .anchor = std::string(anchor),
              .size_before = size_};
  Charge({.nodes = 1, .bytes = frame.path.size()}, 1, span);
  if (frame.is_mapping) frame.children.reserve(16);
  open_.push_back(std::move(frame));
}

void TreeBuilder::Close(Span span) {
  Frame frame = std::move(open_.back());
  open_.pop_back();
  if (span.begin != span.end) frame.span.end = span.end;
  Origin origin{std::move(frame.path), frame.span};
  Node node = frame.is_mapping ? Node::Mapping(Entries(frame), std::move(origin))
                               : Node::Sequence(std::move(frame.children), std::move(origin));
  if (!frame.anchor.empty()) {
    const Size size{size_.nodes - frame.size_before.nodes, size_.bytes - frame.size_before.bytes};
    anchors_[frame.anchor] = {.node = node, .size = size, .height = frame.height};
  }
  Attach(std::move(node), frame.height, frame.span.end);
}

void TreeBuilder::Fail(Code code, std::string message, Span span, std::string hint) const {
  throw Error({.code = code,
               .message = std::move(message),
               .path = Path(),
               .span = span,
               .hint = std::move(hint)});
}

std::string TreeBuilder::Path() const {
  if (open_.empty()) return {};
  const Frame& frame = open_.back();
  if (!frame.is_mapping)
    return fmt::format(FMT_COMPILE("{}[{}]"), frame.path, frame.children.size());
  return ExpectsKey() ? frame.path : ChildPath(frame.path, frame.children.back().text());
}

bool TreeBuilder::ExpectsKey() const {
  return !open_.empty() && open_.back().is_mapping && open_.back().children.size() % 2 == 0;
}

void TreeBuilder::Charge(Size size, size_t height, Span span) {
  size_.nodes += size.nodes;
  size_.bytes += size.bytes;
  if (open_.size() + height > kMaxDocumentDepth) {
    Fail(codes::kLimitExceeded,
         fmt::format("the document is nested more than {} levels deep", kMaxDocumentDepth), span,
         "flatten the structure");
  }
  if (size_.nodes > kMaxDocumentNodes || size_.bytes > kMaxExpandedBytes) {
    Fail(codes::kLimitExceeded,
         fmt::format("the document expands to more than {} values or {} MiB", kMaxDocumentNodes,
                     kMaxExpandedBytes >> 20),
         span, "use fewer aliases, or split the document");
  }
}

void TreeBuilder::Attach(Node node, size_t height, size_t end) {
  if (open_.empty()) {
    root_ = std::move(node);
    return;
  }
  if (ExpectsKey() && !node.is_scalar()) {
    Fail(codes::kSyntax, "a key must be text", *node.span(),
         "quote a value that starts with { or [");
  }
  Frame& parent = open_.back();
  parent.children.push_back(std::move(node));
  parent.height = std::max(parent.height, height + 1);
  parent.span.end = end;
}

std::vector<NodeEntry> TreeBuilder::Entries(Frame& frame) {
  std::vector<NodeEntry> entries;
  entries.reserve(frame.children.size() / 2);
  KeySet seen;
  for (size_t i = 0; i < frame.children.size(); i += 2) {
    if (std::ranges::binary_search(frame.merge_keys, i)) continue;
    Node& key = frame.children[i];
    if (seen.Add(key.text())) {
      entries.push_back({std::move(key), std::move(frame.children[i + 1])});
    } else {
      Report(codes::kDuplicateKey, key, fmt::format("the key \"{}\" is given twice", key.text()),
             "remove one, or start a new list entry with \"- \"");
    }
  }
  for (const size_t key : frame.merge_keys) {
    const Node& value = frame.children[key + 1];
    for (const Node& source : value.is_sequence() ? value.items() : std::span(&value, 1)) {
      if (!source.is_mapping()) {
        Report(codes::kSyntax, frame.children[key], "only mappings can be merged",
               "write <<: *name, where &name marks a mapping");
      }
      for (const NodeEntry& entry : source.entries()) {
        if (seen.Add(entry.key.text())) entries.push_back(entry);
      }
    }
  }
  return entries;
}

void TreeBuilder::Report(Code code, const Node& node, std::string message, std::string hint) {
  findings_.Add({.code = code,
                 .message = std::move(message),
                 .path = node.path(),
                 .span = node.span(),
                 .hint = std::move(hint)});
}

}  // namespace lakepact
