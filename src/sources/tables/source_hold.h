#pragma once

// The reader's end of lake/paimon/table/reader_holds.h.

#include <cstdint>
#include <functional>
#include <set>
#include <string>

#include "lakepact/file_system.h"
#include "sources/checkpoint/intake.h"

namespace lakepact::codes {
/// A source table could not be told which of its history the target needs, and may expire it.
inline constexpr Code kSourceNotHeld{"source-not-held"};
}  // namespace lakepact::codes

namespace lakepact::source {

/// A target that loads from a table.
struct TableReader {
  /// The table's folder, and the target's. Both are absolute.
  std::string source;
  std::string target;
  /// The snapshots of the source from which the target's next load would go on, as far as known.
  std::set<int64_t> bases;
  /// Each of its loads replaces what the last one brought.
  bool overwrites = false;
};

enum class Taken { kNothing, kAccepted, kSomeQuarantined };

/// Tells the source what a run has committed.
using Acknowledge = std::function<void(Taken, Diagnostics&)>;

// These do nothing unless the source is a Paimon table that lakepact may expire. A source that
// cannot be written to is a warning, if it expires itself.

/// Holds what the run is about to read, and what it would need after a crash. `fs` must outlive the
/// result, which may be empty.
Acknowledge HoldSource(FileSystem& fs, const TableReader& reader, const Intake& intake,
                       Diagnostics& findings);

/// For a load that has found nothing new. It writes only if the hold is missing or unsettled.
void ConfirmHold(FileSystem& fs, const TableReader& reader, Diagnostics& findings);

/// For a replay that has found no row to take.
void ReleaseReplayHold(FileSystem& fs, const TableReader& reader, Diagnostics& findings);

}  // namespace lakepact::source
