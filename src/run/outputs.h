#pragma once

// The ends of `run`, once a job is bound.

#include "run/plan/bound_job.h"
#include "run/slice/notes.h"
#include "run/slice/slice.h"

namespace lakepact::pipeline {
class Executor;
}

namespace lakepact::app {

/// Runs the job into its target and its quarantine.
void LoadOutputs(FileSystem& fs, pipeline::Executor& executor, const Plan& plan, const Slice& slice,
                 const BoundJob& bound, const SliceNotes& notes, pipeline::Report& report,
                 Diagnostics& findings);

/// For a run that has nothing to load: checks what needs no input, which is the masks of the stored
/// rows and their freshness.
void JudgeIdleRun(const Plan& plan, pipeline::Report& report, Diagnostics& findings);

}  // namespace lakepact::app
