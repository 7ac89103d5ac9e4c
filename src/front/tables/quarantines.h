#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "sinks/connector.h"

namespace lakepact::app {

struct QuarantineTable {
  /// `database.name`.
  std::string name;
  /// With an absolute root.
  paimon::Store store;
};

struct Quarantines {
  /// The table's own comes first.
  std::vector<QuarantineTable> tables;
  std::vector<sink::Destination> files;
};

/// The Parquet or CSV file, or the folder of them, at a local path. Nullopt if none is there.
std::optional<sink::Destination> FindPlainFiles(const std::string& path);

/// Whether a table has the columns that a run adds to its bad rows.
bool IsQuarantine(const paimon::TableSchema& schema);

/// Every place that exists and that a run of the table has put bad rows in, however long ago. Other
/// tables may use the same places. Throws as `table::RunLog::All` does.
Quarantines ListQuarantines(FileSystem& fs, const table::Location& location);

}  // namespace lakepact::app
