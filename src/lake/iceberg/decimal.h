#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "lakepact/datum.h"

namespace lakepact::iceberg {

/// The fewest bytes of two's complement that hold `value`.
size_t ShortestWidth(Int128 value);

/// The fewest bytes that hold every decimal of this precision.
size_t DecimalWidth(int precision);

/// Big-endian two's complement in `width` bytes, at most 16.
std::string ToBigEndian(Int128 value, size_t width);

/// Throws Error with kCorrupt unless there are 1 to 16 bytes.
Int128 FromBigEndian(std::string_view bytes);

}  // namespace lakepact::iceberg
