#pragma once

// What a rule asks, in the contract's own names and values, for a report to show.

#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"

namespace lakepact::rules {

/// `one of placed, paid, shipped`. A long list is cut short.
std::string OneOf(const std::vector<contract::Literal>& values);

/// `at least 3 and less than 10`, with `unit` after each number.
std::string InWords(const std::vector<contract::Threshold>& thresholds, std::string_view unit = "");

/// A sentence such as `status must be one of placed, paid`, after the rule's description if it has
/// one. `subject` names the columns that it measures. Empty if the rule's demand says it all.
std::string Asks(const contract::Rule& rule, std::string_view subject);

}  // namespace lakepact::rules
