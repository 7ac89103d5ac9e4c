#pragma once

// The use cases `table alter`, `tag`, `rollback` and `expire`.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/tags.h"
#include "lake/paimon/upkeep/expire.h"
#include "lake/paimon/version.h"

namespace lakepact::app {

/// As a user types the changes.
struct AlterRequest {
  std::map<std::string, std::string> set;
  std::vector<std::string> unset;
  /// Each is `name TYPE`.
  std::vector<std::string> add;
  std::map<std::string, std::string> rename;
  std::vector<std::string> drop;
  std::map<std::string, std::string> widen;
  std::vector<std::string> drop_not_null;
};

/// The table's quarantine follows in renamed and dropped columns, and in the options of upkeep.
/// Counts `schema_id`.
CommitReport AlterTable(FileSystem& fs, const TableRef& table, const AlterRequest& request,
                        Diagnostics& findings);

std::vector<paimon::Tag> ListTags(FileSystem& fs, const TableRef& table);

/// In these two, the report's snapshot is the tag's.
CommitReport TagTable(FileSystem& fs, const TableRef& table, const std::string& name,
                      const paimon::Version& version, Diagnostics& findings);
CommitReport UntagTable(FileSystem& fs, const TableRef& table, const std::string& name,
                        Diagnostics& findings);

/// Counts `restored_snapshot_id`, `files_removed` and `files_restored`.
CommitReport RollBackTable(FileSystem& fs, const TableRef& table, const paimon::Version& version,
                           Diagnostics& findings);

struct ExpireReport {
  CommitReport commit;
  upkeep::ExpireResult result;
  /// The size of each file that was deleted, of both formats, by path.
  std::map<std::string, int64_t> files;
};

/// From a count and a duration such as `12h`, either of which may be empty. Throws Error with
/// kInvalidArgument.
upkeep::ExpireOptions ParseExpireOptions(const std::string& keep, const std::string& older_than,
                                         bool orphans);

/// A `dry_run` reports the same, and changes nothing.
ExpireReport ExpireTable(FileSystem& fs, const TableRef& table,
                         const upkeep::ExpireOptions& options, bool dry_run, Diagnostics& findings);

/// As `OpenTable`, with an absolute root.
paimon::Store OpenForUpkeep(FileSystem& fs, const table::Location& location);

/// The table's quarantine, likewise, if it has one.
std::optional<paimon::Store> FindQuarantine(FileSystem& fs, const table::Location& location);

}  // namespace lakepact::app
