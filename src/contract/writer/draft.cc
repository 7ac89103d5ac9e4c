#include <algorithm>
#include <utility>

#include "contract/odcs/odcs.h"
#include "contract/writer/draft.h"
#include "support/base/yaml.h"

namespace lakepact::contract::odcs {
namespace {

using Kind = Node::Kind;

Node CustomEntry(const CustomProperty& property) {
  const Node value = property.value.has_value() ? property.value : Node::Scalar(Kind::kNull, "");
  return Draft()
      .Set("property", TextNode(property.name))
      .Set("value", value)
      .Carry(property.carried)
      .Build();
}

Node HiddenEntry(std::string_view key, const Node& value) {
  return CustomEntry({std::string(kKeyPrefix).append(key), value});
}

}  // namespace

Node TextNode(std::string_view text) { return Node::Scalar(Kind::kString, std::string(text)); }

Node BoolNode(bool value) { return Node::Scalar(Kind::kBool, value ? "true" : "false"); }

Node IntegerNode(int64_t value) { return Node::Scalar(Kind::kInteger, std::to_string(value)); }

Node NumberNode(std::string_view text) {
  if (!IsDecimalNumber(text)) return TextNode(text);
  const bool whole = text.find_first_of(".eE") == std::string_view::npos;
  return Node::Scalar(whole ? Kind::kInteger : Kind::kFloat, std::string(text));
}

Node ValueNode(const Literal& literal, TypeKind kind) {
  using enum TypeKind;
  if (kind == kInteger || kind == kFloat || kind == kDecimal) return NumberNode(literal.text);
  const bool boolean = kind == kBoolean && (literal.text == "true" || literal.text == "false");
  return Node::Scalar(boolean ? Kind::kBool : Kind::kString, literal.text);
}

Draft::Draft(const Node& mapping) {
  for (const auto& [key, value] : mapping.entries()) Set(key.text(), value);
}

Draft& Draft::Set(std::string_view key, const Node& value) {
  if (value.kind() == Kind::kAbsent) return *this;
  if (key == "customProperties") {
    custom_.append_range(value.items());
    return *this;
  }
  const auto found =
      std::ranges::find_if(entries_, [&](const NodeEntry& each) { return each.key.text() == key; });
  if (found == entries_.end()) {
    entries_.push_back({TextNode(key), value});
  } else {
    found->value = value;
  }
  return *this;
}

Draft& Draft::SetText(std::string_view key, std::string_view text) {
  return text.empty() ? *this : Set(key, TextNode(text));
}

Draft& Draft::SetFlag(std::string_view key, bool flag) {
  return flag ? Set(key, BoolNode(true)) : *this;
}

Draft& Draft::SetCount(std::string_view key, std::optional<int64_t> count) {
  return count ? Set(key, IntegerNode(*count)) : *this;
}

Draft& Draft::Assume(std::string_view key, const Node& value) {
  if (value.has_value()) assumed_.push_back(TextNode(key));
  return Set(key, value);
}

Draft& Draft::Hide(std::string_view key, const Node& value) {
  if (value.kind() != Kind::kAbsent) custom_.push_back(HiddenEntry(key, value));
  return *this;
}

Draft& Draft::Carry(const Carried& carried, bool (*in_place)(std::string_view)) {
  std::vector<NodeEntry> others;
  for (const CustomProperty& each : carried) {
    const bool malformed = each.name == "customProperties" && !each.value.is_sequence();
    if (!malformed && (in_place == nullptr || in_place(each.name))) {
      Set(each.name, each.value);
    } else {
      others.push_back({TextNode(each.name), each.value});
    }
  }
  return others.empty() ? *this : Hide("carried", Node::Mapping(std::move(others)));
}

Draft& Draft::AddCustom(std::span<const CustomProperty> properties, const Node& settings) {
  bool pending = settings.has_value();
  for (CustomProperty property : properties) {
    if (property.name == kTextProperty && std::exchange(pending, false)) {
      Draft merged(settings);
      for (const auto& [key, value] : property.value.entries()) merged.Set(key.text(), value);
      property.value = merged.Build();
    }
    custom_.push_back(CustomEntry(property));
  }
  if (pending) custom_.push_back(CustomEntry({std::string(kTextProperty), settings}));
  return *this;
}

bool Draft::Has(std::string_view key) const {
  return std::ranges::any_of(entries_, [&](const auto& each) { return each.key.text() == key; });
}

Node Draft::Build() const {
  std::vector<NodeEntry> entries = entries_;
  std::vector<Node> custom = custom_;
  if (!assumed_.empty()) custom.push_back(HiddenEntry("assumed", Node::Sequence(assumed_)));
  if (!custom.empty()) {
    entries.push_back({TextNode("customProperties"), Node::Sequence(std::move(custom))});
  }
  return Node::Mapping(std::move(entries));
}

}  // namespace lakepact::contract::odcs
