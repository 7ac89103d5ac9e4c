#include "check/rules/skip_list.h"

#include <fmt/format.h>
#include <algorithm>
#include <cctype>

#include "support/base/text.h"

namespace lakepact::rules {

bool SkipList::Skips(const std::string& name) {
  if (wanted_.empty()) return false;
  known_.insert(name);
  return skips_all || std::ranges::contains(wanted_, name);
}

void SkipList::RequireAllMatched() const {
  for (const std::string& name : wanted_) {
    if (known_.contains(name)) continue;
    const std::vector<std::string_view> names(known_.begin(), known_.end());
    const std::string hint = SuggestClosest(name, names);
    throw Error(codes::kInvalidArgument,
                fmt::format("--skip-rule names \"{}\", which is no rule of the contract", name),
                hint.empty() ? "use a name that the report or an error shows" : hint);
  }
}

std::string SkipFlag(std::string_view name) {
  const bool is_plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._-:,/").contains(static_cast<char>(c));
  });
  std::string quoted;
  for (const char c : name) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return fmt::format("--skip-rule {0}{1}{0}", is_plain ? "" : "'", quoted);
}

}  // namespace lakepact::rules
