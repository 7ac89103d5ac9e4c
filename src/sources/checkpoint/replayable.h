#pragma once

// Tells whose quarantined rows a replay takes. Only the newest run that took an input counts: a
// replay takes the input too, and quarantines under its own id whatever still fails.

#include <map>
#include <string>
#include <vector>

#include "sources/checkpoint/checkpoint.h"

namespace lakepact::source {

/// It points into a checkpoint. The quarantine knows its rows by `run->run_id` and
/// `file->location`.
struct LastTaking {
  enum class State {
    kReplayable,
    /// A later run loaded other content from its location.
    kContentReplaced,
    /// A later run replaced every row of the target.
    kOverwritten,
  };

  const PastRun* run = nullptr;
  const TakenFile* file = nullptr;
  State state = State::kReplayable;
};

/// The last run that took each content of each input, newest first. It leaves out those from a
/// table that a later run read whole. `moved` has the present folders of renamed source tables.
std::vector<LastTaking> FindLastTakings(const Checkpoint& checkpoint,
                                        const std::map<std::string, std::string>& moved = {});

/// Those of them that are `kReplayable`.
std::vector<LastTaking> FindReplayable(const Checkpoint& checkpoint,
                                       const std::map<std::string, std::string>& moved = {});

}  // namespace lakepact::source
