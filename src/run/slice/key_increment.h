#pragma once

// The changes to a source table that has a key.

#include "run/slice/context.h"
#include "sources/tables/table_source.h"

namespace lakepact::app {

/// Leaves in `table` the rows that were written since `earlier` and the keys that were deleted, and
/// gives the run an operation column if it needs one. Adds an error to the findings if the target
/// cannot follow these changes.
void KeepChangedKeys(SliceContext& context, source::TableSource& table,
                     const source::TableVersion& earlier);

}  // namespace lakepact::app
