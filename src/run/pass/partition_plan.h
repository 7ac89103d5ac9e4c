#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lakepact/datum.h"

namespace lakepact::cast {
struct Batch;
struct FieldRef;
}  // namespace lakepact::cast

namespace lakepact::pipeline {

/// What a table's history adds to the way in which a run treats partitions. They are named by their
/// `DigestPartition`.
struct PartitionPlan {
  /// For an incremental overwrite, which rebuilds partitions from new files and earlier ones. Takes
  /// those that the run would replace, and whether they hold rows. If it returns false, the run
  /// commits nothing and says nothing, since it has to begin again with more files.
  std::function<bool(const std::set<std::string>&, bool)> has_all_files;
  /// The inputs that were loaded before. Only their rows in `rebuilt` count.
  std::set<int> reread;
  std::set<std::string> rebuilt;
  /// Where changed files had rows. These are replaced even if no row is written to them.
  std::set<std::string> vacated;

  /// For a replay: the snapshot of the newest overwrite of a partition, or 0.
  std::function<int64_t(const std::vector<Datum>&)> replaced_in;
  /// The snapshot of the run that brought a row, given its input and its number.
  std::function<int64_t(int, int64_t)> brought_in;

  /// The rows of a batch that were purged from the table, given the fields that it stores. They go
  /// neither to the table nor to the quarantine.
  std::function<std::vector<int32_t>(const cast::Batch&, std::span<const cast::FieldRef>)>
      find_purged;

  bool leaves_rows_out() const { return !reread.empty() || replaced_in || find_purged; }
};

}  // namespace lakepact::pipeline
