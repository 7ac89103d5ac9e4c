#pragma once

// The keys that name a field's mask, and their near misses.

#include <string_view>

#include "contract/model.h"
#include "contract/reader.h"
#include "support/base/node.h"

namespace lakepact::contract {

/// `key` without `lakepact.`, `lakelogic.` or `packata.` before it.
std::string_view WithoutOurPrefix(std::string_view key);

/// `masking`, `masking_format` or `alreadyMasked`, if the key misses that one narrowly or asks for
/// a mask in other words, as `maskingStrategy` does. Otherwise empty.
std::string_view MeantMaskKey(std::string_view key, const Node& value);

/// A near miss of a mask's name is an error. Any other unknown name redacts, with a warning.
Mask ReadMask(const Node& name, Reader& reader);

/// What the value of a flag says. A value such as `email` says neither.
bool SaysYes(const Node& value);
bool SaysNo(const Node& value);

}  // namespace lakepact::contract
