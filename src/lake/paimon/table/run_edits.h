#pragma once

// The only changes that are made to run records, whether they are packed or not.

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/runs.h"

namespace lakepact::table {

/// Hands every record and claim to `edit`, which returns whether it has changed the run, and stores
/// those. Returns their number. No checkpoint keeps what they held before.
int64_t EditRecords(const paimon::Store& store, const std::function<bool(CommittedRun&)>& edit,
                    bool dry_run);

/// Frees those of these run ids whose snapshots have expired.
void ForgetExpiredRuns(const paimon::Store& store, const std::set<std::string>& ids);

/// Stores the records, which are oldest first, in a copy that has only the last of their snapshots.
void ImportRecords(const paimon::Store& copy, const std::vector<RunRecord>& records);

}  // namespace lakepact::table
