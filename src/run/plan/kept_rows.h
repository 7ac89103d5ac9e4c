#pragma once

#include <memory>

#include "check/rules/kept_rows.h"
#include "run/plan/run.h"
#include "run/plan/strategy.h"

namespace lakepact::app {

/// The rows in the target of `plan`, as they are when a rule first asks. The arguments
/// outlive the result.
std::unique_ptr<rules::KeptRows> OpenKeptRows(FileSystem& fs, const WritePlan& plan,
                                              const RunRequest& run);

}  // namespace lakepact::app
