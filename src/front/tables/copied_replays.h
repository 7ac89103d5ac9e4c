#pragma once

// Keeps the replays of other tables possible when a copy takes the place of their source.

#include "lake/paimon/table/warehouse.h"
#include "lakepact/file_system.h"

namespace lakepact::app {

/// Records in `copy` where it has the rows of `original` that tables of the warehouse have
/// quarantined. `is_fresh` says that the copy is still as it was made. It is safe to repeat.
void RelocateRowsToReplay(FileSystem& fs, const table::Location& original,
                          const table::Location& copy, bool is_fresh);

/// For a table that is about to give up its name: the same in each of its copies, for the rows that
/// were quarantined after the copy was made. A table that is damaged or on hold is passed over.
void RelocateRowsToReplayInCopies(FileSystem& fs, const table::Location& original);

}  // namespace lakepact::app
