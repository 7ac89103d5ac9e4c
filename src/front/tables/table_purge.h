#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/upkeep/purge.h"
#include "support/sql/condition_parts.h"

namespace lakepact::app {

class KeySet;

/// Keys that a purge erases from a table, for its copies and its original to lose too.
struct KeysOfCopy {
  std::string table;
  std::shared_ptr<const KeySet> keys;
  /// The strategy that each of their columns is masked with there, or an empty text.
  std::vector<std::string> masks;
};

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
  std::vector<std::shared_ptr<const KeySet>> keys_of_readers;
  /// The keys that it erases from this table's copies or its original. All their rows go.
  std::vector<KeysOfCopy> keys_of_copies;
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
std::shared_ptr<const KeySet> FindKeysToFollow(FileSystem& fs, const TableRef& table,
                                               const sql::ConditionParts& condition);

/// The keys that it would take out of this table's copies: its own, and those of `keys_of_readers`
/// that it would erase. No set is empty. Changes nothing, and throws in the same way.
std::vector<KeysOfCopy> FindKeysForCopies(
    FileSystem& fs, const TableRef& table, const sql::ConditionParts& condition,
    std::vector<std::shared_ptr<const KeySet>> keys_of_readers);

}  // namespace lakepact::app
