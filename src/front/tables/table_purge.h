#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "front/tables/erased_keys.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/upkeep/purge.h"
#include "support/sql/condition_parts.h"

namespace lakepact::app {

struct PurgeOptions {
  /// Reports what would go, and changes nothing.
  bool dry_run = false;
  /// Also erases the quarantined rows that the condition cannot be applied to.
  bool erase_untested = false;
  /// The folders of the other tables that the same command purges.
  std::vector<std::string> purged_with;
  /// The table is the quarantine of none that is purged, so its malformed records are untested.
  bool as_quarantine = false;
  /// The keys that the same command erases from the tables that load from this one.
  std::vector<ErasedKeys> keys_of_readers;
  /// The keys that it erases from this table's copies or its original. All their rows go.
  std::vector<ErasedKeys> keys_of_copies;
  /// The table lacks the columns of the command's condition, and loses rows only for those keys.
  bool by_key_alone = false;
};

/// Of a table, or of a quarantine's table or files.
struct PurgedPlace {
  /// `database.name`, or a path.
  std::string name;
  upkeep::PurgeResult result;
  /// The rows that stay although the condition could not be applied to them.
  int64_t rows_unchecked = 0;
};

struct PurgeReport {
  CommitReport commit;
  PurgedPlace table;
  std::vector<PurgedPlace> quarantines;
  int64_t run_records_cleaned = 0;
  /// Of all those tables, in both formats.
  int64_t files_deleted = 0;
  /// Nothing of the rows can remain.
  bool complete = false;
};

/// Erases the rows whose real values meet the condition, from the table and from every quarantine
/// that it has used. What keeps that from being complete is an error in `findings`.
PurgeReport PurgeTable(FileSystem& fs, const TableRef& table, const sql::ConditionParts& condition,
                       const PurgeOptions& options, Diagnostics& findings);

/// The keys that such a purge would take out of the tables that this one loads from. Changes
/// nothing, and throws Error where that purge would fail.
ErasedKeys FindKeysToFollow(FileSystem& fs, const TableRef& table,
                            const sql::ConditionParts& condition);

/// The keys that it would take out of this table's copies: its own, and those of `keys_of_readers`
/// that it would erase. No set is empty. Changes nothing, and throws in the same way.
std::vector<ErasedKeys> FindKeysForCopies(FileSystem& fs, const TableRef& table,
                                          const sql::ConditionParts& condition,
                                          std::vector<ErasedKeys> keys_of_readers);

}  // namespace lakepact::app
