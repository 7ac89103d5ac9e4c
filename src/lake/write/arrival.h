#pragma once

// A key table's sequence numbers are a clock: 2^20 of them pass in a millisecond. So a stored row
// tells when it arrived, whatever compaction has done to its file.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/base/wire.h"

namespace lakepact::table {

/// When the rows of one input of a run arrived. Row `n` has the sequence number `first + n`.
struct Arrival {
  /// The path, for messages.
  std::string name;
  /// 0 if the input was loaded before tables kept this clock. Then `snapshot_id` says which commit
  /// loaded it.
  int64_t first = 0;
  /// How many sequence numbers are reserved for the input. Any further rows all get the last one.
  int64_t span = 0;
  int64_t snapshot_id = 0;
  /// The input's place among those of this run. Without an ordering column, the later one wins.
  int rank = 0;
  /// The file's modification time if its rank comes from its name, since the two orders can then
  /// disagree. Otherwise 0.
  int64_t modified_ms = 0;

  /// A file that an earlier run took, although its name comes after this one's.
  struct Overtaker {
    std::string name;
    int64_t first = 0;
    int64_t span = 0;
  };
  std::vector<Overtaker> overtakers;

  /// If the file grew between runs: for each earlier part, its last row and its own `first`.
  std::map<int64_t, int64_t> earlier_parts;
};
LAKEPACT_WIRE(Arrival::Overtaker, name, first, span);
LAKEPACT_WIRE(Arrival, name, first, span, snapshot_id, rank, modified_ms, overtakers,
              earlier_parts);

/// Whether a file's time lies so far before that of one with an earlier name that the order of the
/// two is in doubt. Files that are copied together get times in any order, but close to each other.
constexpr bool TimesContradict(int64_t earlier_name_ms, int64_t later_name_ms) {
  return later_name_ms != 0 && earlier_name_ms - later_name_ms >= 1000;
}

}  // namespace lakepact::table
