#pragma once

// The use case `table maintain`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "lake/paimon/upkeep/expire.h"
#include "schemas/table/table_ref.h"
#include "support/base/json.h"

namespace lakepact::app {

struct MaintainRequest {
  /// With `all_tables`, only its warehouse counts.
  TableRef table;
  bool all_tables = false;
  /// First switches the upkeep after commits on or off.
  std::optional<bool> automatic;
  /// First releases the holds of these readers.
  std::vector<std::string> release;
  /// Reports the same, and changes nothing.
  bool dry_run = false;
};

struct MaintainedTable {
  CommitReport commit;
  /// It expires itself.
  bool automatic = false;
  bool failed = false;
  bool view_was_behind = false;
  std::vector<std::string> released;
  upkeep::ExpireResult expired;
  int64_t files_compacted = 0;
  int64_t records_packed = 0;
  int64_t files_deleted = 0;
  int64_t bytes_deleted = 0;
};

struct MaintainReport {
  /// A table that was named is followed by its own quarantine.
  std::vector<MaintainedTable> tables;
  /// With `all_tables`, those that have a feature which lakepact cannot write.
  std::vector<std::string> skipped;

  bool has_failed() const;
  bool is_behind() const;
};

/// A failure is an error in `findings`, and stops neither the table's other steps nor other tables.
/// Throws Error with kNotFound if there is no such table, warehouse or reader.
MaintainReport MaintainTables(FileSystem& fs, const MaintainRequest& request,
                              Diagnostics& findings);

Json MaintainJson(const MaintainReport& report, bool dry_run, const Diagnostics& findings);

}  // namespace lakepact::app
