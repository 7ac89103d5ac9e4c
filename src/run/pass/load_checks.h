#pragma once

// The reasons for which a run writes nothing.

#include "run/pass/load.h"

namespace lakepact::pipeline {

/// The property of a replay that says how many quarantined rows its records stand for. It is set
/// only if a record may also have given rows that were accepted.
inline constexpr const char* kDueRowsProperty = "lakepact.due-rows";
/// The property that says which input a follower's run took. Only the quarantine keeps it.
inline constexpr const char* kPortionProperty = "lakepact.portion";

/// Before any row is read: adds an error for a mask or a destination that would do harm.
void CheckLoad(const Job& job, const LoadOptions& options, Diagnostics& findings);

/// The percentage of bad rows that an overwrite may have, in all and in each partition.
double OverwriteLimit(const LoadOptions& options);

/// After the last row: adds an error for each way in which the data blocks the run.
void ExplainBlocks(const Outcome& outcome, const LoadOptions& options, Diagnostics& findings);

}  // namespace lakepact::pipeline
