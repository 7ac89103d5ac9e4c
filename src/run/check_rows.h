#pragma once

// The pass of a `check`, once its slice is open.

#include "run/executors.h"

namespace lakepact::app {

/// Judges the rows of the slice, and completes the report.
void CheckRows(FileSystem& fs, Executors& executors, const Plan& plan, const Slice& slice,
               pipeline::Report& report, Diagnostics& findings);

}  // namespace lakepact::app
