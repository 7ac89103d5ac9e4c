#include "contract/constraint_names.h"

#include <algorithm>
#include <string>
#include <vector>

#include "support/base/text.h"

namespace lakepact::contract {
namespace {

constexpr std::string_view kNames =
    "min max minimum maximum minvalue maxvalue exclusiveminimum exclusivemaximum multipleof range "
    "minlength maxlength minitems maxitems uniqueitems minproperties maxproperties pattern regex "
    "regexmatch enum acceptedvalues allowedvalues validvalues required notnull nullable unique "
    "uniquekeys primarykey primarykeys foreignkey foreignkeys relationships referentialintegrity "
    "nullratio rowcountbetween constraints logicaltypeoptions quality rules rowrules datasetrules "
    "mustbe mustnotbe mustbebetween mustnotbebetween mustbelessthan mustbegreaterthan "
    "mustbelessorequalto mustbegreaterorequalto";

// Misspellings are recognised only in names of at least this length, since shorter ones are too
// like other words.
constexpr size_t kShortestWithSlips = 6;

}  // namespace

bool NamesConstraint(std::string_view key) {
  std::string word = AsciiLower(key);
  std::erase_if(word, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return std::ranges::any_of(Split(kNames, ' '), [&](std::string_view name) {
    if (name == word) return true;
    if (name.size() < kShortestWithSlips || word.empty() || word.front() != name.front()) {
      return false;
    }
    // What follows the common start and precedes the common end is at most one edit.
    std::string_view rest = word;
    const auto start = std::ranges::mismatch(rest, name).in1 - rest.begin();
    rest.remove_prefix(start);
    name.remove_prefix(start);
    while (!rest.empty() && !name.empty() && rest.back() == name.back()) {
      rest.remove_suffix(1);
      name.remove_suffix(1);
    }
    return (rest.size() <= 1 && name.size() <= 1) ||
           (rest.size() == 2 && std::ranges::is_permutation(rest, name));
  });
}

bool Constrains(std::string_view key, const Node& value) {
  if (value.kind() == Node::Kind::kBool) {
    return EqualsIgnoreAsciiCase(value.text(), "true") != EqualsIgnoreAsciiCase(key, "nullable");
  }
  return value.is_scalar() || !value.items().empty() || !value.entries().empty();
}

}  // namespace lakepact::contract
