#pragma once

// A checkpoint's own file has only the recent runs. The older ones lie in packs, where a run finds
// the few that concern its input by their keys.

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lake/journal/checkpoint_files.h"
#include "sources/checkpoint/past_run.h"

namespace lakepact::source {

inline constexpr size_t kRunsPerBlock = 64;

/// Their packs, and the little that every run has to know of them.
struct OlderRuns {
  /// Oldest first.
  std::vector<table::PackFile> packs;
  /// The commit of the last of them, and that of the last that replaced every row.
  int64_t last_commit = 0;
  int64_t last_overwrite = 0;
  /// The sequence numbers of their files lie below this.
  int64_t arrivals_end = 0;
  /// For the first few series of files that were merged, the location that sorts last.
  std::map<std::string, std::string> last_names;
};

/// Finds the runs that took a file of this name, in any folder and any packing.
uint64_t KeyOfName(std::string_view location);
/// Finds those that took these bytes.
uint64_t KeyOfDigest(std::string_view digest);
/// Finds those whose files may come back under any name: as a member of their archive, or because a
/// purge has erased a part of their location.
uint64_t KeyOfNameless();
/// Adds the keys that find the merged files which sort after `location` in its series, if there can
/// be any.
void AddKeysOfLaterNames(const OlderRuns& older, const std::string& location,
                         std::vector<uint64_t>& keys);

/// If `runs` have become many, moves all but the last few into a pack of the checkpoint `name`, and
/// returns true. If it throws as `CheckpointFiles::AddPack` does, nothing has changed.
bool PackOlderRuns(const table::CheckpointFiles& files, std::string_view name,
                   std::vector<PastRun>& runs, OlderRuns& older);

}  // namespace lakepact::source
