#pragma once

// Writes a tree as text that YAML 1.1, YAML 1.2 and JSON parsers all read as the same values.

#include <string>
#include <string_view>

#include "support/base/node.h"

namespace lakepact {

/// Absent nodes are written as null. Throws Error with kInvalidArgument if a text is not UTF-8.
std::string WriteYaml(const Node& root);
/// JSON has no infinity and no NaN, so those become text.
std::string WriteJson(const Node& root);

/// The same number, digit for digit, in a spelling that all three accept: `+.5e3` becomes
/// `0.5e+3`, and `0x10` becomes `16`. Any other text is returned as it is.
std::string PortableNumber(std::string_view text);

}  // namespace lakepact
