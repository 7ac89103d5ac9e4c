#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "schemas/table/types.h"

namespace lakepact::table {

/// By a field's path, such as `stops[].berth`, what a table remembers of it between writes: the
/// contract's ids, which carry it through a rename, and the notes of
/// masks.h.
using FieldNotes = std::map<std::string, std::map<std::string, std::string>>;

/// The table option that names the operation column of the last run that had one.
inline constexpr const char* kOpColumn = "lakepact.op-column";

/// The table option that says that the last column of the primary key starts a member's version.
inline constexpr const char* kHistoryOption = "lakepact.scd2";

/// The table option that says how recent the contract of the last run wants its rows to be.
inline constexpr const char* kFreshnessOption = "lakepact.service-levels";

/// The shape of the rows that a writer brings, and of the table if it has to be created.
struct Definition {
  /// Their ids are ignored: a new table numbers its fields from 1.
  std::vector<DataField> fields;
  /// Each as `PartitionTerm` spells it. `fields` lack the columns that the target derives for them.
  std::vector<std::string> partition_keys;
  std::map<std::string, std::string> options;
  std::string comment;
  /// Further options, for a new table alone.
  std::map<std::string, std::string> default_options;
  /// Makes a new table a key table. If it is not empty, an existing table must have this key.
  std::vector<std::string> primary_keys;
  /// An existing table's schema follows `fields`. The commit of a write stores the new one.
  bool evolves = false;
  /// Nullopt leaves the table's notes as they are.
  std::optional<FieldNotes> notes;
  /// The column that orders the changes to a key. A key table remembers it.
  std::string order_by;
  /// Options that the table stores with the commit, in place of the values that it has. An empty
  /// value removes its option.
  std::map<std::string, std::string> remembered;
};

}  // namespace lakepact::table
