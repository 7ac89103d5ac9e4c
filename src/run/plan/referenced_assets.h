#pragma once

#include <memory>
#include <string>

#include "check/rules/context.h"
#include "run/plan/run.h"

namespace lakepact::app {

/// Finds the rows of the assets that the rules of `asset` refer to, when they ask. In order: the
/// table that this run has just loaded, a source in the request, the data that the contract
/// declares, the table in the warehouse. `run` is null for `check`. `keeps_rows` is false if the
/// run replaces what its table holds. The arguments outlive the result.
std::unique_ptr<rules::OtherAssets> FindReferencedAssets(FileSystem& fs,
                                                         const contract::Asset& asset,
                                                         const std::string& contract_file,
                                                         const CheckRequest& request,
                                                         const RunRequest* run, bool keeps_rows);

}  // namespace lakepact::app
