#pragma once

// Finds the damage on which Arrow's ORC adapter would end the process. Both functions throw the ORC
// library's exceptions.

#include <cstdint>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::datafile {

/// Whether a decimal type has more digits than ORC allows.
bool HasOversizedDecimal(const InputFile& file);

/// Whether a map in these top-level columns has a null key in the ORC stripe at `offset`.
bool HasNullMapKey(const InputFile& file, int64_t offset, const std::vector<int>& columns);

}  // namespace lakepact::datafile
