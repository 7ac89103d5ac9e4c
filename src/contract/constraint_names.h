#pragma once

#include <string_view>

#include "support/base/node.h"

namespace lakepact::contract {

/// Whether a key, in any case and with any separators, is some standard's name for a constraint or
/// a list of rules, or a slip for one. Where it has no effect, rows would go unchecked.
bool NamesConstraint(std::string_view key);

/// False for a value that asks for nothing, such as that of `unique: false`.
bool Constrains(std::string_view key, const Node& value);

}  // namespace lakepact::contract
