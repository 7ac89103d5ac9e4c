#pragma once

// A dry run is a real run on a file system that only pretends to write. These fill in its report.

#include "run/plan/plan.h"
#include "run/slice/slice.h"

namespace lakepact::app {

/// Before the slice is loaded: notes how the run writes, and what it reads.
void ForeseeReads(FileSystem& fs, const Plan& plan, const Slice& slice,
                  pipeline::Forecast& forecast);

/// Takes out of the report whatever says that the pretended commit exists.
void ForgetPretendedCommit(pipeline::Report& report);

}  // namespace lakepact::app
