#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "check/masking/applied_mask.h"
#include "lakepact/diagnostic.h"

namespace lakepact::pipeline {

class FailedRows;

enum class Status { kPassed, kFailed, kWarned, kSkipped };

inline constexpr std::array kStatuses = {Status::kPassed, Status::kFailed, Status::kWarned,
                                         Status::kSkipped};

constexpr std::string_view StatusName(Status status) {
  return std::array{"passed", "failed", "warned", "skipped"}[static_cast<size_t>(status)];
}

struct RowLocation {
  std::string source;
  int64_t row = 0;
};

/// Holds no value of a masked column.
struct RuleResult {
  std::string name;
  Status status = Status::kSkipped;
  /// The measured value as text; empty if there is none or it is withheld.
  std::optional<std::string> value;
  /// `rows`, `percent`, or empty for a query's own value.
  std::string unit;
  /// What each row, or else the value, must be, such as `not null` or `>= 10`.
  std::string expected;
  /// What the rule asks as a sentence, where "must be" and `expected` would not say it.
  std::string asks;
  /// The top-level columns that it judges, unless its name begins with the one column's.
  std::vector<std::string> columns;
  /// Why it was skipped, or what else a reader should know.
  std::string reason;
  /// Its rows went to the quarantine, so its failure does not block a run.
  bool quarantines = false;
  /// The first few rows that it picked.
  std::vector<RowLocation> examples;
  /// A few repeated keys, each as the text of its parts.
  std::vector<std::vector<std::string>> repeated_keys;
  /// It does not hold, but could on a larger input that has these rows, as a least row count could.
  bool may_pass_with_more = false;
};

/// A rejected row, masked.
struct Sample {
  RowLocation location;
  /// The names of the rules that it failed.
  std::vector<std::string> errors;
  /// As text, by column; empty for a malformed record.
  std::vector<std::optional<std::string>> values;
};

/// The first few rows that each rule rejected, in the input's order.
struct Samples {
  std::vector<std::string> columns;
  std::vector<Sample> rows;
};

/// What the rules found. A run's record keeps all but the data values, so that repeating the run
/// can repeat it. Rows read + added = accepted + quarantined + removed.
struct Outcome {
  int64_t rows_read = 0;
  int64_t rows_accepted = 0;
  int64_t rows_quarantined = 0;
  /// By declared transformations, such as a filter.
  int64_t rows_removed = 0;
  /// By declared transformations, such as an explode.
  int64_t rows_added = 0;
  std::vector<AppliedMask> masks;
  std::vector<RuleResult> rules;
  Samples samples;
};

/// A run that committed to the table.
struct PastRun {
  std::string id;
  int64_t snapshot_id = 0;
  int64_t time_ms = 0;
  Outcome outcome;
};

/// What an overwrite does to one partition. Its name holds data, so no run record keeps it.
struct ReplacedPartition {
  /// `day=2026-03-02/shop=north`; empty for a table without partitions.
  std::string name;
  int64_t rows_before = 0;
  int64_t rows_after = 0;
  /// The rejected rows that belong to it.
  int64_t rows_quarantined = 0;
};

/// What a run would do to its target or to its quarantine.
struct ForeseenWrite {
  std::string name;
  /// It does not exist yet, and gets these columns, each as `name TYPE`.
  bool creates = false;
  std::vector<std::string> columns;
  std::vector<std::string> schema_changes;
  /// The rows that its readers see.
  int64_t rows_before = 0;
  int64_t rows_after = 0;
  /// For a table.
  std::optional<int64_t> snapshot_id;
  /// For files: those that the run would write, and those that it would replace or remove.
  std::vector<std::string> files_written;
  std::vector<std::string> files_replaced;
};

/// What a dry run has found out, besides the counts and the partitions that any run reports.
struct Forecast {
  struct Input {
    std::string location;
    int64_t bytes = 0;
    /// The file has grown, and earlier runs took this many of its first rows.
    int64_t rows_skipped = 0;
  };

  /// As the flag spells it.
  std::string strategy;
  /// `full`, `incremental` or `replay`.
  std::string load_mode;
  std::vector<Input> inputs;
  /// If the source is a table: its folder and the snapshot that is read. If only its changes are
  /// read, also the snapshot that the target read last.
  std::string source_table;
  std::optional<int64_t> source_snapshot_id;
  std::optional<int64_t> since_snapshot_id;
  /// Nullopt if the run would leave it as it is.
  std::optional<ForeseenWrite> target;
  std::optional<ForeseenWrite> quarantine;
};

/// The result of `check` or `run`.
struct Report {
  std::string contract;
  std::string contract_version;
  std::string asset;
  Outcome outcome;
  /// `check`: no rule of error severity failed. `run`: the rows are in the table.
  /// A dry run says what the real one would.
  bool passed = false;
  /// Why it could not run at all: for one of several assets, and for those who watch a run.
  std::optional<Diagnostic> failure;

  /// Milliseconds since 1970.
  int64_t started_ms = 0;
  int64_t duration_ms = 0;
  /// The size of the input files, as they are stored. Rows from memory count nothing.
  int64_t bytes_read = 0;
  /// The size of the data files that this call committed to the target and to its quarantine,
  /// without metadata and compaction.
  int64_t bytes_written = 0;

  /// When the oldest input arrived that the run took, or left to its writer; 0 if none is known.
  int64_t input_since_ms = 0;
  /// When the table's newest commit before this run was made. Only a run with metrics looks.
  int64_t earlier_commit_ms = 0;

  /// For `check`: the stored table that it has judged, if any.
  std::string checked_table;
  /// Null unless the request `keeps_failed_rows` and the rows were checked.
  std::shared_ptr<const FailedRows> failed_rows;

  /// The rest is for `run` alone. This is set for a dry run, which has committed and published
  /// nothing.
  std::optional<Forecast> forecast;
  std::string run_id;
  std::string table;
  /// This call made the commit.
  bool committed = false;
  bool already_committed = false;
  /// The source had nothing new, so no row was read.
  bool idle = false;
  /// The table's view shows the commit.
  bool published = false;
  /// The rows are committed, but a view that should show them does not yet.
  bool publishing_failed = false;
  /// Accepted rows that were left out, because a later run has written their key or partition.
  int64_t rows_superseded = 0;
  /// What an overwrite replaced, or would have replaced if it was blocked.
  std::vector<ReplacedPartition> partitions;
  std::optional<int64_t> snapshot_id;
  /// The current metadata files of the table's view and of its quarantine's.
  std::optional<std::string> view_metadata;
  std::optional<std::string> quarantine_view_metadata;
  /// Where the table is, or would be. Empty if the target is no table.
  std::string table_root;
  /// Where the bad rows went, unless that is the table's own quarantine.
  std::string quarantine;
  /// The rows are in a target that has no snapshots: its files.
  std::vector<std::string> files;
  /// The table's recent runs, oldest first. Only `AddTrend` fills it.
  std::vector<PastRun> trend;
};

}  // namespace lakepact::pipeline
