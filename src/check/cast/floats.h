#pragma once

// A float stands for its shortest spelling: the 32-bit 0.1 is 0.1, not 0.10000000149.

#include <string_view>

#include "support/columnar/arrays.h"

namespace lakepact::cast {

/// Whether `nearest`, the float or double that `text` was read as, is spelt with the same value.
bool KeepsValue(std::string_view text, float nearest);
bool KeepsValue(std::string_view text, double nearest);

/// For each 32-bit float, the double of the same spelling.
columnar::ArrayPtr WidenFloats(const arrow::Array& floats);

}  // namespace lakepact::cast
