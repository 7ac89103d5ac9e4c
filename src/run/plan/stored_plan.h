#pragma once

// A contract describes both an input and the table that runs make of it. The check of a stored
// table keeps what the contract says of the table, and leaves out how the input is read and shaped.

#include <string>

#include "run/plan/plan.h"

namespace lakepact::app {

/// The name of the asset that a run would put into a table called like `table`; empty if there is
/// none.
std::string AssetOfTable(const contract::Contract& contract, const std::string& table);

/// Completes a plan that has its asset. Throws Error with kNotFound if there is no such table, and
/// with kInvalidArgument if the request names a source too.
void PlanStoredCheck(FileSystem& fs, Plan& plan, Diagnostics& findings);

}  // namespace lakepact::app
