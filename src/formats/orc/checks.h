#pragma once

// Finds the damage on which Arrow's ORC adapter would end the process, and what it would misread.
// All of it throws the ORC library's exceptions.

#include <cstdint>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::datafile {

/// Whether a decimal type has more digits than ORC allows.
bool HasOversizedDecimal(const InputFile& file);

/// Whether a map in these top-level columns has a null key in the ORC stripe at `offset`.
bool HasNullMapKey(const InputFile& file, int64_t offset, const std::vector<int>& columns);

/// What a file's footer says, and the ORC library for C++ ignores.
struct OrcFooter {
  static OrcFooter Of(const InputFile& file);

  /// The top-level columns of which some part is encrypted. The library reads masks in its place.
  std::vector<int> encrypted_columns;
  /// It counts the days before 15 October 1582 by the Julian calendar.
  bool has_julian_dates = false;
};

}  // namespace lakepact::datafile
