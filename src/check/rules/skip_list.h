#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A rule of error severity is meant for lakepact, but cannot be run.
inline constexpr Code kRuleCannotRun{"rule-cannot-run"};
}  // namespace lakepact::codes

namespace lakepact::rules {

/// The rules that `--skip-rule` names.
class SkipList {
 public:
  explicit SkipList(std::vector<std::string> names) : wanted_(std::move(names)) {}

  /// While this is set, every rule is skipped. That lists the rules without binding them.
  bool skips_all = false;

  /// Whether the rule is to be skipped. Notes that a rule has this name.
  bool Skips(const std::string& name);

  /// Throws Error with kInvalidArgument for a name that no rule has had.
  void RequireAllMatched() const;

 private:
  std::vector<std::string> wanted_;
  std::set<std::string> known_;
};

/// The flag that skips the rule, quoted for a shell.
std::string SkipFlag(std::string_view name);

}  // namespace lakepact::rules
