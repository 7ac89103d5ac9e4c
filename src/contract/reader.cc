#include "contract/reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <charconv>
#include <utility>

#include "contract/constraint_names.h"
#include "support/base/text.h"
#include "support/base/yaml.h"

namespace lakepact::contract {
namespace {

// These say how rows are stored, and not which rows are valid.
bool IsAboutStorage(std::string_view key) { return IsAmong(key, "partitioned classification pii"); }

// Standards shorten each other's names, as with `min` and `minimum`.
std::string SuggestConstraint(std::string_view name, Names known) {
  std::string hint = SuggestClosest(name, known);
  const auto related = std::ranges::find_if(known, [&](std::string_view each) {
    return (name.size() == 3 && each.starts_with(name)) || name == fmt::format("{}imum", each);
  });
  return hint.empty() && related != known.end() ? fmt::format("did you mean \"{}\"?", *related)
                                                : hint;
}

std::string ConstraintHint(std::string_view name, const KeySet& keys) {
  if (const std::string hint = SuggestConstraint(name, keys.misplaced); !hint.empty()) {
    return fmt::format("{} Then {}", hint, keys.misplaced_hint);
  }
  if (std::string hint = SuggestConstraint(name, keys.enforced); !hint.empty()) return hint;
  return fmt::format("write it as a rule, or with the keys of this place: {}",
                     fmt::join(keys.enforced, ", "));
}

}  // namespace

std::string Describe(const Node& node) {
  if (node.is_mapping()) return "a mapping";
  if (node.is_sequence()) return "a list";
  return node.has_value() ? fmt::format("\"{:.60}\"", node.text()) : "nothing";
}

bool KeySet::Covers(const Node& mapping) const {
  return std::ranges::all_of(mapping.entries(), [&](const NodeEntry& entry) {
    const std::string_view name = entry.key.text();
    return std::ranges::contains(enforced, name) || std::ranges::contains(descriptive, name);
  });
}

void Reader::Add(Severity severity, const Node& at, Code code, std::string message,
                 std::string hint) {
  findings_.Add({.code = code,
                 .severity = severity,
                 .message = std::move(message),
                 .path = at.path(),
                 .span = at.span(),
                 .hint = std::move(hint)});
}

void Reader::Fail(const Node& at, Code code, std::string message, std::string hint) {
  Add(Severity::kError, at, code, std::move(message), std::move(hint));
}

void Reader::Warn(const Node& at, Code code, std::string message, std::string hint) {
  Add(Severity::kWarning, at, code, std::move(message), std::move(hint));
}

void Reader::WrongKind(const Node& node, std::string_view expected, std::string hint) {
  Fail(node, codes::kWrongKind, fmt::format("expected {}, found {}", expected, Describe(node)),
       std::move(hint));
}

const Node& Reader::Require(const Node& parent, std::string_view key) {
  const Node& value = parent[key];
  if (!value.has_value() || (value.is_scalar() && Trim(value.text()).empty())) {
    Fail(parent, codes::kMissingKey, fmt::format("\"{}\" is missing", key),
         fmt::format("add \"{}:\" with a value", key));
  }
  return value;
}

void Reader::CheckKeys(const Node& mapping, const KeySet& keys) {
  for (const auto& [key, value] : mapping.entries()) {
    const std::string_view name = key.text();
    if (std::ranges::contains(keys.enforced, name)) continue;
    if (std::ranges::contains(keys.descriptive, name)) continue;
    if (std::ranges::contains(keys.misplaced, name)) {
      const bool harmless = name != "masking" && (IsAboutStorage(name) || !Constrains(name, value));
      Add(harmless ? Severity::kWarning : Severity::kError, key, codes::kUnknownKey,
          fmt::format("\"{}\" has no effect here", name), std::string(keys.misplaced_hint));
    } else if (std::string hint = SuggestClosest(name, keys.enforced); !hint.empty()) {
      Fail(key, codes::kUnknownKey, fmt::format("unknown key \"{}\"", name), std::move(hint));
    } else if (NamesConstraint(name) && Constrains(name, value)) {
      Fail(key, codes::kUnknownKey,
           fmt::format("\"{}\" is no constraint here, so nothing would check it", name),
           ConstraintHint(name, keys));
    } else {
      hint = SuggestClosest(name, keys.descriptive);
      Warn(key, codes::kUnknownKey, fmt::format("unknown key \"{}\" has no effect", name),
           hint.empty() ? std::string(keys.unknown_hint) : hint);
    }
  }
}

bool Reader::IsMapping(const Node& node) {
  if (node.has_value() && !node.is_mapping()) {
    WrongKind(node, "a mapping", "write \"key: value\" pairs");
  }
  return node.is_mapping();
}

std::span<const Node> Reader::List(const Node& node) {
  if (node.has_value() && !node.is_sequence()) {
    WrongKind(node, "a list", "start each entry with \"- \", or write [a, b]");
  }
  return node.items();
}

std::vector<Node> Reader::Mappings(const Node& node) {
  std::vector<Node> mappings;
  for (const Node& item : List(node)) {
    if (!item.has_value()) WrongKind(item, "a mapping", "remove the empty entry");
    if (IsMapping(item)) mappings.push_back(item);
  }
  return mappings;
}

std::string Reader::Text(const Node& node) {
  if (node.has_value() && !node.is_scalar()) {
    WrongKind(node, "a single value", "put it in quotes if it is text");
  }
  return node.text();
}

std::optional<Literal> Reader::Scalar(const Node& node) {
  std::string text = Text(node);
  if (!node.is_scalar()) return std::nullopt;
  return Literal{std::move(text), node.origin()};
}

std::optional<std::vector<Literal>> Reader::Scalars(const Node& node) {
  std::vector<Literal> values;
  for (const Node& item : List(node)) {
    if (auto value = Scalar(item)) values.push_back(*std::move(value));
  }
  if (!node.is_sequence()) return std::nullopt;
  return values;
}

std::optional<bool> Reader::Bool(const Node& node) {
  if (!node.has_value()) return std::nullopt;
  if (EqualsIgnoreAsciiCase(node.text(), "true")) return true;
  if (EqualsIgnoreAsciiCase(node.text(), "false")) return false;
  WrongKind(node, "a boolean", "write true or false");
  return std::nullopt;
}

std::optional<int64_t> Reader::Integer(const Node& node, int64_t min, int64_t max) {
  if (!node.has_value()) return std::nullopt;
  std::string_view text = node.text();
  if (text.ends_with(".0")) text.remove_suffix(2);
  const std::optional<int64_t> value = ParseInt64(text);
  if (value && *value >= min && *value <= max) return value;
  std::string hint = max == INT64_MAX ? fmt::format("write a whole number of at least {}", min)
                                      : fmt::format("write a whole number from {} to {}", min, max);
  if (value) {
    Fail(node, codes::kInvalidValue, fmt::format("{} is out of range", *value), std::move(hint));
  } else {
    WrongKind(node, "a whole number", std::move(hint));
  }
  return std::nullopt;
}

std::optional<Literal> Reader::Number(const Node& node) {
  if (IsDecimalNumber(node.text())) return Scalar(node);
  if (node.has_value()) WrongKind(node, "a number", "write digits with no unit, such as 5 or 0.25");
  return std::nullopt;
}

std::optional<size_t> Reader::Choice(const Node& node, Names names, std::string_view what,
                                     Code code) {
  const std::string text = Text(node);
  if (!node.is_scalar()) return std::nullopt;
  const std::optional<size_t> index = FindName(text, names);
  if (!index)
    Fail(node, code, fmt::format("\"{}\" is not {}", text, what), SuggestOneOf(text, names));
  return index;
}

std::optional<size_t> FindName(std::string_view text, Names names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (EqualsIgnoreAsciiCase(text, names[i])) return i;
  }
  return std::nullopt;
}

double Approximate(const Literal& number) {
  std::string_view text = number.text;
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace lakepact::contract
