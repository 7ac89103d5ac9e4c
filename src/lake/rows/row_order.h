#pragma once

#include <cstdint>
#include <vector>

namespace lakepact::lsm {

enum class RowKind : int8_t { kInsert, kUpdateBefore, kUpdateAfter, kDelete };

/// Whether a row of this `_VALUE_KIND` hides its key.
constexpr bool IsRetraction(int8_t kind) { return (kind & 1) != 0; }

/// Says by column index how rows sort, and which of two with one key is the newer.
struct RowOrder {
  std::vector<int> key_columns;
  /// `sequence.field`. Null is older than any value, in either direction.
  std::vector<int> version_columns;
  bool descending = false;
  /// Int64 columns without nulls that settle a tie, in turn: the sequence number.
  std::vector<int> counter_columns;
};

/// Whether a sequence number tells when its row arrived (see lake/write/arrival.h).
constexpr bool IsClockNumber(int64_t number) { return number >= int64_t{1} << 56; }

}  // namespace lakepact::lsm
