#pragma once

// A key table's sequence numbers are a clock for the whole table. In a table that Java made, and in
// rows of stored format 1, they count from 0 in each bucket instead.

#include <algorithm>
#include <cstdint>
#include <span>

#include "lake/paimon/manifest.h"
#include "lake/rows/row_order.h"
#include "support/base/ids.h"

namespace lakepact::lsm {

/// The sequence numbers advance by 2 to this power in each millisecond.
inline constexpr int kClockBits = 20;

/// A number above all those of the files.
inline int64_t NumberAfter(std::span<const paimon::ManifestEntry> files) {
  int64_t next = 0;
  for (const auto& entry : files) next = std::max(next, entry.file.max_sequence_number + 1);
  return next;
}

/// The present, unless the clock has to run ahead to reach `least`.
inline int64_t ReadClock(int64_t least) { return std::max(least, NowMillis() << kClockBits); }

}  // namespace lakepact::lsm
