#pragma once

// What a table remembers of expired snapshots begins as many small files: a record for each run,
// and a part of the commit log for each expiry. This moves them into archives.

#include <cstdint>

#include "lake/paimon/store.h"

namespace lakepact::table {

/// Packs what is due, and returns how many files that removes. It is cheap if nothing is due, and
/// safe to race and to kill at any point.
int64_t PackHistory(const paimon::Store& store);

/// What that would return.
int64_t CountFilesToPack(const paimon::Store& store);

}  // namespace lakepact::table
