#pragma once

#include <cstdint>
#include <vector>

#include "support/columnar/arrays.h"

namespace lakepact::distributed {

/// A hash of each row's values in `columns`, which any process of this build arrives at.
std::vector<uint64_t> HashRows(const std::vector<columnar::ArrayPtr>& columns, int64_t rows);

}  // namespace lakepact::distributed
