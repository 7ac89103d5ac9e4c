#pragma once

// Spares an append of new files the reading of every run record. The file `lakepact/taken` holds a
// digest of the name of each file that any run up to some snapshot has taken, undone or
// not. It is derived from the records, and is made again whenever it is absent, damaged or stale.

#include <span>

#include "lake/paimon/store.h"
#include "sources/files/locations.h"

namespace lakepact::app {

/// False only if no run up to the snapshot `latest` has taken a file named like one of `files`.
/// Throws as `table::RunLog::All` does.
bool MayHaveTaken(const paimon::Store& store, int64_t latest,
                  std::span<const source::FoundFile> files);

/// For whoever erases a name from the records.
void DropTakenIndex(const paimon::Store& store);

}  // namespace lakepact::app
