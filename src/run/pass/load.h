#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lakepact/file_system.h"
#include "run/pass/added_columns.h"
#include "run/pass/job.h"
#include "run/pass/partition_plan.h"
#include "run/pass/report.h"
#include "sinks/connector.h"

namespace lakepact::codes {
/// The run committed nothing, because of its data: a rule on the whole input failed, say, or too
/// many rows were bad.
inline constexpr Code kRunBlocked{"run-blocked"};
}  // namespace lakepact::codes

namespace lakepact::pipeline {

class Executor;

struct LoadOptions {
  sink::Destination target;
  sink::Destination quarantine;
  FilledColumns filled;
  std::map<std::string, std::string> table_options;
  /// Empty unless the table is a key table, or is to become one.
  std::vector<std::string> primary_keys;
  /// The column that orders the changes to a key.
  std::string order_by;
  /// What the table is to remember as `table::kFreshnessOption`.
  std::string freshness;
  bool overwrite = false;
  std::map<std::string, std::string> partition;
  /// A percentage. By default an overwrite has 10, and any other run 50 once it rejects ten rows.
  std::optional<double> max_quarantined;
  /// Set for a run of a follower: the rows that it has quarantined since it last accepted one.
  std::optional<int64_t> bad_rows_before;
  /// If set, may change the rules' results before they decide whether the run commits.
  std::function<void(Outcome&)> review;
  bool allow_empty = false;
  bool allow_shrink = false;
  /// The rows come from the quarantine.
  bool replays = false;
  std::vector<table::Arrival> arrivals;
  PartitionPlan partitions;
  table::RunIdentity run;
  /// If set, `run` has a new id and lacks what only its rows tell. This adds that after the pass.
  std::function<void(table::RunIdentity&)> complete_run;
};

/// Runs `job`, then commits its bad rows to the quarantine, its good rows to the target, and
/// publishes both. If the data blocks the run, says why in `findings` and writes neither.
/// Throws Error when it cannot go on; the same run id then finishes the work.
void Load(FileSystem& fs, Executor& executor, const Job& job, const LoadOptions& options,
          Report& report, Diagnostics& findings);

}  // namespace lakepact::pipeline
