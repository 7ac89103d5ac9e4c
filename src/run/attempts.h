#pragma once

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/pass/report.h"
#include "run/plan/plan.h"

namespace lakepact::app {

/// Records a run into a table that has ended without a commit. `plan` is null if the run was
/// refused before it had one, and it is then recorded only with a table that exists. Never throws
/// Error, since the run's own result matters more.
void RecordAttempt(FileSystem& fs, const Document& document, const RunRequest& request,
                   const Plan* plan, const pipeline::Report& report, const Diagnostics& findings);

}  // namespace lakepact::app
