#pragma once

// Checks on the size and the keys of arrays, maps and objects, with or without a declared shape.
// As in value_checks.h, a maker returns an empty check for a type that has no such constraint.

#include <string>
#include <vector>

#include "check/rules/value_checks.h"

namespace lakepact::rules {

ValueCheck ItemCountCheck(const contract::Type& type, int64_t limit, Side side);
ValueCheck UniqueItemsCheck(const contract::Type& type);

/// Counts the properties that the source holds, declared or not. In a typed source, where every
/// object has all its fields, a null field counts as absent.
ValueCheck PropertyCountCheck(const contract::Type& type, int64_t limit, Side side);
ValueCheck RequiredPropertiesCheck(const contract::Type& type, std::vector<std::string> names);

}  // namespace lakepact::rules
