#pragma once

// The changes to a source table that has a key.

#include "run/slice/intake_parts.h"
#include "sources/tables/table_source.h"

namespace lakepact::app {

/// Leaves in `table` the rows that were written since `earlier` and the keys that were deleted, and
/// gives the run an operation column if it needs one. Adds an error to the findings if the target
/// cannot follow these changes.
void KeepChangedKeys(IntakeContext& context, source::TableSource& table,
                     const table::TakenTable& earlier);

/// Whether runs brought all the table's rows, so far as its log goes back.
bool HasOnlyRowsOfRuns(const paimon::Store& store);

}  // namespace lakepact::app
