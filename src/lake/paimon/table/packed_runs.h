#pragma once

// The records of runs whose snapshots have expired, in the archive `lakepact/packed-runs`.
//
// A record moves from its own file into the archive, and never back. So a reader that looks at the
// files first and at the archive second misses none.

#include <cstdint>
#include <string_view>
#include <vector>

#include "lake/journal/archive.h"
#include "lake/paimon/store.h"
#include "lake/paimon/table/runs.h"

namespace lakepact::table {

Archive ArchiveOfRuns(const paimon::Store& store);

/// The entry leaves out `data_file`, which only settles a claim or a race for a snapshot.
ArchiveEntry ToArchiveEntry(const RunRecord& record);

/// Both throw Error with kCorrupt.
RunRecord RecordOfEntry(const ArchiveEntry& entry);
std::vector<RunRecord> RecordsOfBlock(std::string_view block);

/// Moves the records of expired snapshots into the archive, if enough have gathered. Returns how
/// many files that removes.
int64_t PackRunRecords(const paimon::Store& store, bool dry_run);

}  // namespace lakepact::table
