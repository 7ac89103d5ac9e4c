#pragma once

// A slice's checkpoint begins with only the recent runs. These add older ones as they are needed,
// and so invalidate all pointers into it.

#include <vector>

#include "run/slice/context.h"

namespace lakepact::app {

void RecallAllRuns(SliceContext& context);

/// The runs that may have taken any of `files`, under any name.
void RecallRunsOf(SliceContext& context, const std::vector<source::FoundFile>& files);

/// The last run that read this table, and all if more than that is needed to go on from it. Where
/// runs read the table under another path, it gives them its present one.
void RecallRunsOf(SliceContext& context, const source::TableVersion& table);

}  // namespace lakepact::app
