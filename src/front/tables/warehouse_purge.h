#pragma once

#include <string>
#include <vector>

#include "front/tables/table_purge.h"

namespace lakepact::app {

struct WarehousePurge {
  struct Table {
    PurgeReport report;
    Diagnostics findings;
  };

  std::vector<Table> tables;
  /// Those that lack one of the condition's columns.
  std::vector<std::string> skipped;
  /// A table's view or catalog is behind.
  bool is_behind = false;
};

/// Purges every table of the warehouse that has all of the condition's columns, each with its
/// quarantines. A table's failure is among its findings, and does not stop the others. Adds every
/// table's findings to `findings`, or an error if there is no such table.
WarehousePurge PurgeAllTables(FileSystem& fs, const std::string& warehouse,
                              const sql::ConditionParts& condition, PurgeOptions options,
                              Diagnostics& findings);

}  // namespace lakepact::app
