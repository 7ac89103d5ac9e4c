#pragma once

// A commit on S3 waits for Java Paimon's renames (`lake/paimon/renames.h`). One that stalls for
// longer can still overwrite the snapshot of a run that has ended. The run's record then shows the
// loss.

#include <vector>

#include "lake/paimon/receipts.h"
#include "lake/paimon/table/runs.h"
#include "lakepact/diagnostic.h"

namespace lakepact::table {

/// What became of a recorded run's snapshot.
enum class Fate {
  /// It is there, has expired, or was rolled back.
  kNotOverwritten,
  /// It was overwritten, but the next commit had been built on it, so its rows are in the table.
  kBuiltOn,
  kLost,
};

/// Reads nothing unless the table is on S3.
Fate FateOf(const paimon::Store& store, const RunRecord& record);

/// Names the run, and the ways on.
Diagnostic DescribeLoss(const paimon::Store& store, const RunRecord& lost);

/// The last runs that were lost, all of whose input `run` loads again. Throws Error with
/// kCommitOverwritten if there is a lost run that it does not make up for.
std::vector<RunRecord> RequireLostRunsRedone(const paimon::Store& store, const RunIdentity& run);

/// Throws the same for any lost run or other commit. For whoever removes snapshots, which are the
/// evidence.
void RequireNoLostRun(const paimon::Store& store);

}  // namespace lakepact::table
