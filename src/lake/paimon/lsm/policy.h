#pragma once

// Which files a compaction should take, going by manifests alone.

#include <cstdint>
#include <optional>
#include <vector>

#include "lake/paimon/lsm/bucket.h"
#include "schemas/paimon/options.h"

namespace lakepact::lsm {

/// A table's compaction options, under Paimon's names.
struct Policy {
  /// Throws Error with kInvalidArgument.
  Policy(const paimon::Options& options, bool has_key);

  bool write_only;
  int trigger;
  int top_level;
  int max_size_amplification_percent;
  int size_ratio;
  int superseded_percent;
  int min_file_num;
  /// A file below this size is worth rewriting together with others.
  int64_t small_file_size;
  int64_t delete_retention_millis;
  std::optional<int64_t> optimization_interval;
  std::optional<int> delta_commits;
};

/// A level-0 file, or all the files of a higher level.
struct SortedRun {
  int level = 0;
  Entries files;
  int64_t bytes = 0;
  int64_t rows = 0;
};

/// A bucket's runs, newest first.
std::vector<SortedRun> ToSortedRuns(Entries files);

/// The newest `runs` runs are to become one at `level`.
struct Pick {
  size_t runs = 0;
  int level = 0;
  friend bool operator==(const Pick&, const Pick&) = default;
};

Pick PickAll(const std::vector<SortedRun>& runs, const Policy& policy);

/// Universal compaction: by size amplification, then by size ratio, then by the count of runs.
std::optional<Pick> PickUniversal(const std::vector<SortedRun>& runs, const Policy& policy);

/// Whether `compaction.optimization-interval` has passed since the bucket's top level was written.
bool IsIntervalOver(const std::vector<SortedRun>& runs, const Policy& policy, int64_t now_millis);

/// No more of the bucket's rows than this are superseded or retractions.
int64_t SupersededRowsBound(const std::vector<SortedRun>& runs);

/// The small files of an append table's bucket that are worth merging, in their order, or none.
/// Unless `full`, a file is taken only if the result is about twice its size, so a row is rewritten
/// a logarithmic number of times however many commits there are.
Entries PickSmallFiles(Entries files, const Policy& policy, bool full);

}  // namespace lakepact::lsm
