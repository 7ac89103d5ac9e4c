#include <algorithm>
#include <utility>

#include "contract/odcs/odcs.h"

namespace lakepact::contract::odcs {
namespace {

using Entries = std::vector<NodeEntry>;

// The key that a custom property of this name stands for; empty if it stands for none.
std::string_view KeyBehind(std::string_view name) {
  static constexpr std::string_view kShared[] = {"default", "nullable", "masking", "pii",
                                                 "sensitive"};
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos || name == kLabelsSetting) return {};
  const std::string_view prefix = name.substr(0, dot + 1);
  const std::string_view key = name.substr(dot + 1);
  if (prefix == kKeyPrefix) return key.contains('.') ? std::string_view() : key;
  const bool other = prefix == "packata." || prefix == "lakelogic.";
  return other && std::ranges::contains(kShared, key) ? key : std::string_view();
}

void Replace(Entries& entries, std::string_view key, const Origin& origin, const Node& value) {
  std::erase_if(entries, [&](const NodeEntry& entry) { return entry.key.text() == key; });
  if (!value.has_value()) return;
  entries.push_back({Node::Scalar(Node::Kind::kString, std::string(key), origin), value});
}

// A `customProperties` list or mapping without the entries that stand for keys. Absent if empty.
Node WithoutKeys(const Node& custom) {
  const auto is_key = [](const Node& name) { return !KeyBehind(name.text()).empty(); };
  std::vector<Node> items(std::from_range, custom.items());
  std::erase_if(items, [&](const Node& item) { return is_key(item["property"]); });
  if (!items.empty()) return Node::Sequence(std::move(items), custom.origin());
  Entries entries(std::from_range, custom.entries());
  std::erase_if(entries, [&](const NodeEntry& entry) { return is_key(entry.key); });
  if (!entries.empty()) return Node::Mapping(std::move(entries), custom.origin());
  return custom.is_scalar() ? custom : Node();
}

// Changes a copy of a mapping's entries, which is made only if something changes.
class Restorer {
 public:
  explicit Restorer(const Node& mapping) : mapping_(mapping) {}

  std::optional<Node> Restore() && {
    const Node& custom = mapping_["customProperties"];
    for (const auto& [name, value] : custom.entries()) Lift(name, value);
    for (const Node& entry : custom.items()) Lift(entry["property"], entry["value"]);
    if (mapping_["engine"].text() == kEngine && mapping_["implementation"].is_mapping()) {
      for (const auto* key : {"type", "engine", "implementation"}) Replace(Edit(), key, {}, {});
      for (const auto& [key, value] : mapping_["implementation"].entries()) {
        Replace(Edit(), key.text(), key.origin(), value);
      }
    }
    for (size_t i = 0; i < Current().size(); ++i) {
      if (!std::ranges::contains(kNesting, Current()[i].key.text())) continue;
      if (auto value = Visit(Current()[i].value)) Edit()[i].value = *std::move(value);
    }
    if (!edited_) return std::nullopt;
    return Node::Mapping(*std::move(edited_), mapping_.origin());
  }

  // Empty if nothing under `node` changes.
  static std::optional<Node> Visit(const Node& node) {
    if (node.is_mapping()) return Restorer(node).Restore();
    std::vector<Node> items;
    for (size_t i = 0; i < node.items().size(); ++i) {
      std::optional<Node> item = Visit(node.items()[i]);
      if (!item) continue;
      if (items.empty()) items.assign_range(node.items());
      items[i] = *std::move(item);
    }
    if (items.empty()) return std::nullopt;
    return Node::Sequence(std::move(items), node.origin());
  }

 private:
  static constexpr std::string_view kNesting[] = {"schema",  "properties", "items",
                                                  "map",     "key",        "value",
                                                  "quality", "servers",    "relationships"};

  std::span<const NodeEntry> Current() const { return edited_ ? *edited_ : mapping_.entries(); }

  Entries& Edit() {
    return edited_ ? *edited_ : edited_.emplace(std::from_range, mapping_.entries());
  }

  void Lift(const Node& name, const Node& value) {
    const std::string_view key = KeyBehind(name.text());
    if (!key.empty()) Replace(Edit(), key, name.origin(), value);
  }

  const Node& mapping_;
  std::optional<Entries> edited_;
};

}  // namespace

Node RestoreKeys(const Node& root) { return Restorer::Visit(root).value_or(root); }

bool IsAssumed(const Node& owner, std::string_view key) {
  return std::ranges::contains(owner["assumed"].items(), key, &Node::text);
}

const Node& Stated(const Node& owner, std::string_view key) {
  static const Node absent;
  return IsAssumed(owner, key) ? absent : owner[key];
}

Carried Carry(const Node& mapping, const std::function<bool(std::string_view)>& is_modelled) {
  Carried carried;
  for (const auto& [key, value] : mapping.entries()) {
    const std::string& name = key.text();
    if (name == "carried" && value.is_mapping()) {
      for (const NodeEntry& entry : value.entries()) {
        carried.push_back({entry.key.text(), entry.value});
      }
    } else if (name != "assumed" && !is_modelled(name) && !IsAssumed(mapping, name)) {
      const Node kept = name == "customProperties" ? WithoutKeys(value) : value;
      if (kept.has_value()) carried.push_back({name, kept});
    }
  }
  return carried;
}

Carried Carry(const Node& mapping, Names modelled, Names more) {
  return Carry(mapping, [&](std::string_view key) {
    return std::ranges::contains(modelled, key) || std::ranges::contains(more, key);
  });
}

std::vector<CustomProperty> ReadCustomProperties(const Node& owner, Reader& reader) {
  static constexpr std::string_view kModelled[] = {"property", "value"};
  const Node node = WithoutKeys(owner["customProperties"]);
  std::vector<CustomProperty> properties;
  for (const auto& [key, value] : node.entries()) properties.push_back({key.text(), value});
  for (const Node& entry : reader.Mappings(node.is_mapping() ? Node() : node)) {
    properties.push_back(
        {reader.Text(reader.Require(entry, "property")), entry["value"], Carry(entry, kModelled)});
  }
  return properties;
}

Node FindCustom(const std::vector<CustomProperty>& properties, std::string_view name) {
  const auto found = std::ranges::find(properties, name, &CustomProperty::name);
  return found == properties.end() ? Node() : found->value;
}

Node TakeSettings(std::vector<CustomProperty>& properties, Names keys, Reader& reader) {
  const auto found = std::ranges::find(properties, kTextProperty, &CustomProperty::name);
  if (found == properties.end() || !reader.IsMapping(found->value)) return {};
  Node settings = found->value;
  reader.CheckKeys(settings, {.enforced = keys});
  Entries rest(std::from_range, settings.entries());
  std::erase_if(rest,
                [&](const auto& each) { return std::ranges::contains(keys, each.key.text()); });
  if (rest.empty()) {
    properties.erase(found);
  } else {
    found->value = Node::Mapping(std::move(rest), settings.origin());
  }
  return settings;
}

}  // namespace lakepact::contract::odcs
