#pragma once

#include <cstdint>
#include <span>

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// The values at `rows`, which come in any order and are not checked to lie in the array.
ArrayPtr Reorder(const arrow::Array& array, std::span<const int32_t> rows);

}  // namespace lakepact::columnar
