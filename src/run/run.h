#pragma once

// The use cases `check` and `run`. Each makes a plan, opens a slice of the source, binds a job to
// the two, and gives the job to an executor.

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/pass/report.h"
#include "run/plan/request.h"
#include "support/base/document.h"

namespace lakepact::app {

/// Checks every row and writes nothing. What is wrong with the contract or the data goes to
/// `findings` and to the report's rules; if no row could be checked, the report has no rules.
/// Throws Error when it cannot run.
pipeline::Report Check(FileSystem& fs, const Document& contract, const CheckRequest& request,
                       Diagnostics& findings);

/// Checks every row, and commits the good ones to the table and the others to its quarantine.
/// After a throw, the same run id finishes the work exactly once.
pipeline::Report Run(FileSystem& fs, const Document& contract, const RunRequest& request,
                     Diagnostics& findings);

}  // namespace lakepact::app
