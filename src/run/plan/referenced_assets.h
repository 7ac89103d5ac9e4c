#pragma once

#include <memory>

#include "check/rules/context.h"
#include "run/plan/plan.h"

namespace lakepact::app {

/// Finds the rows of the assets that the rules of `asset` refer to, when they ask. In order: the
/// table that this run has just loaded, a source in the request, the data that the contract
/// declares, the table in the warehouse. `asset` is the plan's, as the job has it. The arguments
/// outlive the result.
std::unique_ptr<rules::OtherAssets> FindReferencedAssets(FileSystem& fs, const Plan& plan,
                                                         const contract::Asset& asset);

}  // namespace lakepact::app
