#pragma once

#include <optional>

#include "check/cast/typed_source.h"
#include "check/rules/rule.h"

namespace lakepact::rules {

/// Picks the rows whose value in a partition column cannot name a folder. Nullopt if every value
/// of the column can.
std::optional<Rule> PartitionValueRule(const cast::FieldRef& column);

}  // namespace lakepact::rules
