#pragma once

#include <functional>

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// `array` with each innermost array replaced by what `change` makes of it, which may have another
/// type but has the same length. They are visited in the order of Parquet's columns.
ArrayPtr MapLeaves(const ArrayPtr& array, const std::function<ArrayPtr(const ArrayPtr&)>& change);

}  // namespace lakepact::columnar
