#pragma once

// Which tables keep bad rows in a quarantine, and whose its rows are. A damaged run record is
// passed over, since it must not keep a table from being dropped.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lake/paimon/table/warehouse.h"

namespace lakepact::app {

/// What the runs of a table have recorded.
struct RecordedRuns {
  static RecordedRuns Of(const paimon::Store& store);

  std::set<std::string> ids;
  std::set<std::string> contracts;
  /// The quarantines other than the table's own, as `database.name` or as paths.
  std::set<std::string> quarantines;
};

/// The newest schema, or nullopt if there is none or it cannot be understood.
std::optional<paimon::TableSchema> FindSoundSchema(const paimon::Store& store);

/// `<table>_quarantine`, which need not exist. Nullopt if that name would be too long.
std::optional<table::Location> OwnQuarantineOf(const table::Location& table);

/// The same, if it exists and is a quarantine.
std::optional<table::Location> FindOwnQuarantine(FileSystem& fs, const table::Location& table);

/// The names of the tables that use `quarantine`. It reads every run record of the warehouse.
std::vector<std::string> FindQuarantineUsers(FileSystem& fs, const table::Location& quarantine);

/// What one table has in a quarantine.
struct QuarantineShare {
  /// The runs whose bad rows are of this table and of no other. A copy has the runs of its
  /// original.
  std::set<std::string> runs;
  /// No other table or target of files uses the quarantine.
  bool is_sole_user = false;
};

QuarantineShare FindShare(FileSystem& fs, const table::Location& table, const RecordedRuns& runs,
                          const table::Location& quarantine);

}  // namespace lakepact::app
