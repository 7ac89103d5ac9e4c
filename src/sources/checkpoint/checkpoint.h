#pragma once

// What a target has taken from its sources, read through its journal. A sink stores these as bytes.

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "lake/journal/journal.h"
#include "sources/checkpoint/older_runs.h"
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

/// Whether the reader may store what it has read, so that the next one reads less. Only a command
/// that writes the target does.
enum class Refresh { kNo, kYes };

/// It has an entry for each file that was taken, since any of them may be delivered again.
struct Checkpoint {
  bool has_all_runs() const { return older.packs.empty() || recalled.is_all; }

  /// The target's newest commit when this was read.
  int64_t commit = 0;
  /// Grows with every run and every rollback.
  int64_t recorded = 0;
  Summary summary;
  /// The runs whose rows stand, and those that a rollback has undone. Both are oldest first.
  std::vector<PastRun> runs;
  std::vector<PastRun> undone;
  /// The standing runs before the recent ones. `runs` has only those that have been recalled.
  OlderRuns older;

  /// What `Recall` goes by.
  struct Recalled {
    std::shared_ptr<const table::CheckpointFiles> files;
    Refresh refresh = Refresh::kNo;
    /// The numbers of the packs and blocks that it has read.
    std::set<std::pair<size_t, size_t>> blocks;
    bool is_all = false;
    /// It leaves out the runs before this commit.
    int64_t since = 0;
  };
  Recalled recalled;
};

// All of these throw as the journal does.

/// With all its runs, so the cost grows with their number.
Checkpoint ReadCheckpoint(const table::Journal& journal, Refresh refresh = Refresh::kNo);
/// With at least the last eight. The cost does not grow with the number of those before.
Checkpoint ReadRecentCheckpoint(const table::Journal& journal, Refresh refresh = Refresh::kNo);
Summary ReadSummary(const table::Journal& journal, Refresh refresh = Refresh::kNo);

/// Adds the older runs that have any of `keys` (older_runs.h) to `checkpoint.runs`, and perhaps
/// others. That invalidates pointers to runs.
void Recall(const table::Journal& journal, std::span<const uint64_t> keys, Checkpoint& checkpoint);
void RecallAll(const table::Journal& journal, Checkpoint& checkpoint);

/// Drops the runs before the last that replaced every row, and recalls none of them later.
void ForgetReplacedRuns(Checkpoint& checkpoint);

/// Whether the id belongs to a run that a run which began at the commit `seen` cannot be a repeat
/// of. One that has committed since then is a racing run, which shares its id on purpose.
bool IsSpentId(const table::Journal& journal, const std::string& id, int64_t seen);

}  // namespace lakepact::source
