#include "contract/odcs/odcs.h"
#include "support/base/text.h"

namespace lakepact::contract::odcs {
namespace {

std::string FirstText(const Node& list, std::initializer_list<std::string_view> keys) {
  for (const Node& entry : list.items()) {
    for (const std::string_view key : keys) {
      if (!Trim(entry[key].text()).empty()) return entry[key].text();
    }
  }
  return {};
}

}  // namespace

std::string OwnerOf(const Node& root) {
  const Node& team = root["team"];
  for (const Node* people : {&Either(team["members"], team), &root["stakeholders"]}) {
    std::string owner = FirstText(*people, {"username", "name", "email"});
    if (!owner.empty()) return owner;
  }
  const std::string approver =
      FirstText(root["roles"], {"firstLevelApprovers", "secondLevelApprovers"});
  return approver.empty() ? team["name"].text() : approver;
}

std::string DescriptionOf(const Node& description) {
  std::string text = description.text();
  for (const std::string_view key : {"purpose", "usage", "limitations"}) {
    const std::string& part = description[key].text();
    if (Trim(part).empty()) continue;
    if (!text.empty()) text = std::string(Trim(text)) + ' ';
    text += part;
  }
  return text;
}

}  // namespace lakepact::contract::odcs
