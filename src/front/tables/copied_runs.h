#pragma once

// What changes in the record of a table's runs when a copy has another key or other partitions.

#include "lake/paimon/table/warehouse.h"
#include "lake/paimon/upkeep/copy_table.h"

namespace lakepact::app {

/// Sets the two functions of `options` for a copy that is to have `schema`.
void AdaptPastToCopy(const upkeep::CopySource& source, const paimon::TableSchema& schema,
                     upkeep::CopyOptions& options);

/// A replay leaves out a row whose partition has been overwritten since, and only the original's
/// partitions can tell that. Throws Error with kUnsupported if there may be such a row.
void RequireReplayedBeforeOverwrites(FileSystem& fs, const table::Location& table);

/// A replay leaves out a row whose key has had a newer change, and only the original's key can tell
/// that. Throws Error with kUnsupported if a quarantined row awaits its replay.
void RequireReplayedBeforeNewKey(FileSystem& fs, const table::Location& table);

}  // namespace lakepact::app
