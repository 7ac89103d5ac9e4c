#pragma once

#include <vector>

#include "run/slice/intake_parts.h"

namespace lakepact::app {

/// An incremental overwrite is to read `files` again, which are entries of the context's history.
/// Adds an error if that could bring back rows that were deleted or purged since they were taken.
void RefuseUndoingDeletes(IntakeContext& context,
                          const std::vector<const table::TakenFile*>& files);

}  // namespace lakepact::app
