#pragma once

// The journal of a Paimon table: its run records (see runs.h), and checkpoints in
// `lakepact/checkpoints`. A checkpoint names a snapshot, and the snapshots after that one name the
// records that it lacks.

#include <memory>

#include "lake/journal/journal.h"
#include "lake/paimon/store.h"

namespace lakepact::table {

std::unique_ptr<Journal> OpenTableJournal(paimon::Store store);

/// For whoever is about to remove the snapshots before `first_kept`: moves the checkpoints past
/// them. A failure only makes the next run read every record, so it never throws Error.
void CarryCheckpoints(const paimon::Store& store, int64_t first_kept);

/// As `CheckpointFiles::Discard`.
void DiscardCheckpoints(const paimon::Store& store, bool has_edited);

}  // namespace lakepact::table
