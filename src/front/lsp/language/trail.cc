#include "front/lsp/language/trail.h"

#include <ranges>

namespace lakepact::lsp {
namespace {

bool Holds(const Node& node, size_t offset) {
  const Span span = node.span().value_or(Span{});
  return span.begin <= offset && offset < span.end;
}

void Descend(const Node& node, size_t offset, Trail& trail) {
  if (node.is_scalar()) trail.token = node;
  for (const Node& item : node.items()) {
    if (!Holds(item, offset)) continue;
    trail.steps.push_back({node, Node()});
    return Descend(item, offset, trail);
  }
  for (const auto& [key, value] : node.entries()) {
    trail.on_key = Holds(key, offset);
    if (!trail.on_key && !Holds(value, offset)) continue;
    trail.steps.push_back({node, key});
    return Descend(trail.on_key ? key : value, offset, trail);
  }
}

}  // namespace

Node Trail::Mapping(size_t up) const {
  for (const Step& step : std::views::reverse(steps)) {
    if (step.parent.is_mapping() && up-- == 0) return step.parent;
  }
  return {};
}

Trail TrailTo(const Node& root, size_t offset) {
  Trail trail;
  if (Holds(root, offset)) Descend(root, offset, trail);
  return trail;
}

Trail TrailToCursor(const Node& root, size_t offset) {
  Trail trail = TrailTo(root, offset);
  return trail.token.has_value() || offset == 0 ? trail : TrailTo(root, offset - 1);
}

}  // namespace lakepact::lsp
