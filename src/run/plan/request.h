#pragma once

// The flags of `check` and `run`, as the command line and Python give them.

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "run/plan/text_flags.h"

namespace lakepact::source {
struct ArrowStream;
}

namespace lakepact {
class Diagnostics;
}
namespace lakepact::notify {
class Notifier;
}
namespace lakepact::pipeline {
struct Report;
}

namespace lakepact::app {

struct Following;

struct CheckRequest {
  /// Empty to let the contract decide.
  std::string asset;
  /// For `ForAllAssets`, which also fills `loaded` with the assets that it has committed so far.
  bool all_assets = false;
  std::vector<std::string> loaded;
  /// The columns of other assets that `masks` named.
  std::vector<std::string> masked_elsewhere;
  /// The values of the contract's variables.
  std::map<std::string, std::string> variables;
  /// Files, folders, globs, `-` for standard input, or one table: its path, or `table:DB.NAME`.
  std::vector<std::string> sources;
  /// The format of a source whose name does not tell.
  std::string source_format;
  TextFlags text;
  /// The entry of the contract's `servers` to read.
  std::string server;
  /// For `check` alone: the stored table to judge in place of a source, as `DB.NAME`. It may hold
  /// `{model}`.
  std::string stored_table;
  /// Rows to read in place of any other source. The call consumes it.
  const source::ArrowStream* stream = nullptr;
  /// Where the tables are that a run reads or writes by name. Empty for `./warehouse`.
  std::string warehouse;
  /// A masking strategy by column, in place of the contract's.
  std::map<std::string, std::string> masks;
  /// The input column that says what a row does to its key, in place of the contract's.
  std::string op_column;
  /// The column that orders the changes to a key, in place of the contract's.
  std::string order_by;
  /// The names of rules that are not to run.
  std::vector<std::string> skip_rules;
  /// For `check` alone: fills `Report::failed_rows`.
  bool keeps_failed_rows = false;
  int64_t memory_limit = int64_t{1} << 30;
  /// Takes the share of the source that has been read, on one thread at a time.
  std::function<void(double)> progress;
  /// Once this is true, the call throws Error with kCancelled unless it has begun to commit.
  const std::atomic<bool>* cancelled = nullptr;
};

/// An empty text leaves the choice to the contract or to the default.
struct RunRequest {
  CheckRequest check;
  /// `database.name`, or a name in the database `default`.
  std::string table;
  std::string strategy;
  /// The name of a sink's connector.
  std::string target_format;
  std::map<std::string, std::string> options;
  std::map<std::string, std::string> partition;
  std::optional<double> max_quarantined;
  bool allow_empty = false;
  /// Lets an overwrite halve a partition or the table.
  bool allow_shrink = false;
  /// `names` or `times`: which orders the files of a merge, where the two disagree.
  std::string file_order;
  std::string run_id;
  /// `full` or `incremental`.
  std::string load_mode;
  /// Reads the quarantined rows again from their sources.
  bool replay = false;
  /// Does all the work on a private scratch copy of what it would write, and fills
  /// `Report::forecast`.
  bool dry_run = false;
  /// A local file for Prometheus's metrics, which each run counts on from. A dry run leaves it.
  std::string metrics_file;
  /// Set for each run of a follower.
  Following* following = nullptr;
  /// For a series of runs that share one. If it is null, the run makes its own and waits for it.
  notify::Notifier* notifier = nullptr;
  /// Sees the end of each asset's run, unless it is a dry run. If the run throws, the report has
  /// the `failure`, and the error is thrown after this call.
  std::function<void(const pipeline::Report&, const Diagnostics&)> on_finish;
};

}  // namespace lakepact::app
