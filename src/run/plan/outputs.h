#pragma once

// Where the rows of an asset go.

#include "contract/model.h"
#include "run/pass/job.h"
#include "run/plan/destinations.h"
#include "run/plan/intake_notes.h"
#include "run/plan/run.h"

namespace lakepact::pipeline {
class RemoteWriter;
}

namespace lakepact::app {

struct WritePlan;

/// Adds an error for each setting of the output that nothing carries out, unless a flag replaces
/// it. `run` is null for `check`.
void RefuseOutputSettings(const contract::Asset& asset, const RunRequest* run,
                          Diagnostics& findings);

/// Runs `job` into its target and its quarantine, through `remote` if there is one.
void LoadOutputs(FileSystem& fs, const pipeline::Job& job, const WritePlan& plan,
                 source::Source& source, const RunRequest& request, const IntakeNotes& notes,
                 pipeline::Report& report, Diagnostics& findings,
                 pipeline::RemoteWriter* remote = nullptr);

}  // namespace lakepact::app
