#pragma once

// Which files each run took in. It is part of the run's record, so it is committed with the rows
// and outlives their snapshot.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <string_view>
#include "lake/journal/run.h"
#include "lake/paimon/store.h"

namespace lakepact::table {

/// The property of a rollback that names the snapshot which it restored.
inline constexpr const char* kRollbackProperty = "lakepact.rollback-to";

/// What stands in a record where a source's path held a purged value.
inline constexpr std::string_view kErasedText = "***PURGED***";

struct TakenFile {
  /// As in the quarantine's `_source`.
  std::string location;
  int64_t size = 0;
  int64_t modified_ms = 0;
  /// Empty for a table's file, which never changes.
  std::string digest;
  /// In a merge, `Arrival::first` and `Arrival::snapshot_id`. A replay passes them on.
  int64_t arrival = 0;
  int64_t arrival_snapshot_id = 0;
  /// The file had grown, and earlier runs took this many of its first rows.
  int64_t earlier_rows = 0;
  /// For an object that was decompressed by its `Content-Encoding`, its size in the store. `size`
  /// and `digest` are then of the content. Otherwise 0.
  int64_t stored_size = 0;

  /// The size that a listing shows.
  int64_t listed_size() const { return stored_size != 0 ? stored_size : size; }
};

/// A table that a run read, as it was then.
struct TakenTable {
  /// Empty if the run read no table.
  std::string location;
  /// 0 if it had none.
  int64_t snapshot_id = 0;
  /// Tells that snapshot from any other with its id.
  std::string commit;
};

struct Intake {
  enum class Mode { kFull, kIncremental, kReplay };

  Mode mode = Mode::kFull;
  std::vector<TakenFile> files;
  /// Files of earlier runs that an overwrite read again for the partitions that it rebuilt. Each
  /// location leads to the one where the file was when it was taken.
  std::map<std::string, std::string> reread;
  TakenTable table;
  /// `files` were all of that table's.
  bool whole_table = false;
  /// The run replaced every row of its target.
  bool replaces_all = false;
  /// The root of the table that took the rows, and its newest snapshot when `files` were chosen.
  std::string target;
  int64_t seen_snapshot_id = 0;
};

std::string Serialize(const Intake& intake);

struct PastIntake {
  std::string run_id;
  Intake intake;
  int64_t snapshot_id = 0;
  std::string fingerprint;
  /// The run's others.
  std::map<std::string, std::string> properties;
};

/// Nullopt if the run recorded no intake. Throws Error with kCorrupt.
std::optional<PastIntake> IntakeOf(const CommittedRun& run);

struct IntakeHistory {
  /// The runs that no rollback has undone, oldest first.
  std::vector<PastIntake> runs;
  /// Grows with every recorded commit, rollbacks included.
  int64_t records = 0;
  /// No commit up to this one is missing.
  int64_t snapshot_id = 0;
};

/// The table need not exist. Throws as `RunLog::Find` does.
IntakeHistory ReadIntakeHistory(const paimon::Store& store);

/// The serialized intake belongs to this table, and not to one that the run writes beside it.
bool IsIntakeOf(const paimon::Store& store, const std::string& serialized);

/// For a commit that is about to create `snapshot_id`. Throws Error with kConflict if its files
/// were chosen by what the table had taken, and that has changed for any of them.
void CheckIntakeIsCurrent(const paimon::Store& store, const std::string& serialized,
                          int64_t snapshot_id);

}  // namespace lakepact::table
