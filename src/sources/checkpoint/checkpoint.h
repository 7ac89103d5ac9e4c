#pragma once

// What a target has taken from its sources, read through its journal. A sink stores these as bytes.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lake/journal/journal.h"
#include "sources/checkpoint/past_run.h"

namespace lakepact::source {

/// The part of a checkpoint whose size is fixed. It is all that a full load needs.
struct Summary {
  /// What the runs since the last overwrite of the whole target know of it; empty if nothing.
  std::string decimal_mark;
  /// The id of the contract that the target belongs to, by the last run that had a contract.
  std::string owner;
  bool has_replays = false;
};

/// It has an entry for each file that was taken, since any of them may be delivered again.
struct Checkpoint {
  /// The target's newest commit when this was read.
  int64_t commit = 0;
  /// Grows with every run and every rollback.
  int64_t recorded = 0;
  Summary summary;
  /// The runs whose rows stand, and those that a rollback has undone. Both are oldest first.
  std::vector<PastRun> runs;
  std::vector<PastRun> undone;
};

/// Whether the reader may store what it has read, so that the next one reads less. Only a command
/// that writes the target does.
enum class Refresh { kNo, kYes };

/// Both throw as the journal does.
Checkpoint ReadCheckpoint(const table::Journal& journal, Refresh refresh = Refresh::kNo);
Summary ReadSummary(const table::Journal& journal, Refresh refresh = Refresh::kNo);

/// Whether the id belongs to a run that a run which began at the commit `seen` cannot be a repeat
/// of. One that has committed since then is a racing run, which shares its id on purpose.
bool IsSpentId(const table::Journal& journal, const std::string& id, int64_t seen);

}  // namespace lakepact::source
