#pragma once

#include "lake/paimon/store.h"

namespace lakepact::table {

/// Java Paimon's compaction drops a key table's tombstones and the rows that scd2 remembers, and a
/// late change needs both. This commits them again, from the snapshot that lakepact last saw. Call
/// it before a command commits, publishes or expires anything, since each of those loses track of
/// that snapshot. If the newest snapshot is lakepact's, it reads only that.
void RestoreDroppedRetractions(const paimon::Store& store);

}  // namespace lakepact::table
