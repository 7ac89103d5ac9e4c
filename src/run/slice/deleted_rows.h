#pragma once

#include <vector>

#include "run/slice/context.h"

namespace lakepact::app {

/// An incremental overwrite is to read `files` again, which are entries of the context's
/// checkpoint. Adds an error if that could bring back rows that were deleted or purged since they
/// were taken.
void RefuseUndoingDeletes(SliceContext& context,
                          const std::vector<const source::TakenFile*>& files);

}  // namespace lakepact::app
