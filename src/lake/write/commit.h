#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>
#include "lake/journal/run.h"
#include "lakepact/datum.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// The rows or the contract do not fit the existing table's columns, key, partitions or options.
inline constexpr Code kSchemaMismatch{"schema-mismatch"};
/// A run id was used before with other input.
inline constexpr Code kRunIdReused{"run-id-reused"};
/// The rows are committed, but the Iceberg view is behind.
inline constexpr Code kPublishFailed{"publish-failed"};
/// Nothing tells which of two changes to one key is the newer.
inline constexpr Code kChangeOrder{"change-order"};
}  // namespace lakepact::codes

namespace lakepact::table {

struct CommitOptions {
  RunIdentity run;
  /// Free text for the caller, which `FindRun` returns.
  std::string note;
  /// For an overwrite of a table: the values of further partitions that it leaves without rows.
  std::vector<std::vector<Datum>> emptied;
  /// Called before each attempt to create the snapshot with this id. It may throw, and then nothing
  /// is committed.
  std::function<void(int64_t snapshot_id)> before_attempt;
};

struct CommitResult {
  int64_t snapshot_id = 0;
  /// The run id had been committed already, so these rows were discarded.
  bool already_committed = false;
  /// Why the compaction that follows the commit failed. The rows are committed all the same.
  std::optional<Diagnostic> compaction_failure;
  /// The replayed rows that were left out, since their keys have had newer changes.
  int64_t rows_superseded = 0;
};

}  // namespace lakepact::table
