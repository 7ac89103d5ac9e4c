#pragma once

// Tells which of the files in a listing a target has loaded, by its checkpoint.

#include <string>
#include <vector>

#include "sources/checkpoint/checkpoint.h"
#include "sources/files/unfinished_files.h"

namespace lakepact::source {

struct Candidate {
  enum class State { kNew, kChanged, kLoaded, kDoubtful };

  FoundFile file;
  std::string location;
  State state = State::kNew;
  /// What the table took, unless the file is new.
  const TakenFile* taken = nullptr;
  /// As `OtherNames::Match::regrouped`.
  std::vector<const TakenFile*> regrouped;
  bool is_being_written = false;

  bool is_due() const { return state != State::kLoaded; }
};

/// One for each of `files`, which points into `checkpoint`. `appends` says that the target holds
/// the rows of every content that it has taken from a location, and not only those of the last.
std::vector<Candidate> CompareWithLoaded(FileSystem& fs, const Checkpoint& checkpoint, bool appends,
                                         const FileProgress& progress,
                                         const std::vector<FoundFile>& files);

}  // namespace lakepact::source
