#pragma once

#include "support/io/spill_file.h"
#include "support/sql/handles.h"

namespace lakepact::sql {

/// Gives the engine the key for the files that it spills. Call it before the first spill.
/// Throws Error with kInternal if the engine is not the release that this fits.
void SetSpillKey(duckdb_database database, io::SpillKey key);

}  // namespace lakepact::sql
