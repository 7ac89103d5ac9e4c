#include "contract/unrunnable.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/base/text.h"

namespace lakepact::contract {

bool AsksForCheck(const Node& rule) {
  const std::string type = AsciiLower(rule["type"].text());
  if (type == "text") return false;
  if (type == "sql" || rule["query"].has_value()) return true;
  if (type == "custom" || rule["engine"].has_value()) return false;
  return std::ranges::any_of(rule.entries(), [](const NodeEntry& entry) {
    const std::string& key = entry.key.text();
    return key == "metric" || key == "rule" || key == "validValues" || key == "arguments" ||
           key.starts_with("must");
  });
}

bool IsMeantForUs(const Rule& rule) {
  for (const auto reason : {kUncheckedConstraint, kRuleWithoutAsset, kEnforcedForeignKey}) {
    if (rule.skip_reason == reason) return true;
  }
  std::vector<NodeEntry> written;
  written.reserve(rule.carried.size());
  for (const CustomProperty& key : rule.carried) {
    written.push_back({Node::Scalar(Node::Kind::kString, key.name), key.value});
  }
  return AsksForCheck(Node::Mapping(std::move(written), rule.origin));
}

}  // namespace lakepact::contract
