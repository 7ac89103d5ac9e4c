#pragma once

#include <set>
#include <string>

#include "run/pass/partition_plan.h"

namespace lakepact::app {

/// An incremental overwrite learns its partitions by reading the new files. If earlier files have
/// rows in them, it begins again with those files too.
struct Rebuild {
  /// The run has to begin again.
  bool is_due = false;
  /// The locations of the new files, and their fingerprint, which stands for the run.
  std::set<std::string> new_files;
  std::string fingerprint;
  /// The digests of the partitions, and the locations of the earlier files that they need.
  std::set<std::string> partitions;
  std::set<std::string> earlier_files;
};

/// What the load needs to know of how its rows were chosen. `rebuild` is kept when the run begins
/// again.
struct SliceNotes {
  Rebuild rebuild;
  pipeline::PartitionPlan partitions;
};

}  // namespace lakepact::app
