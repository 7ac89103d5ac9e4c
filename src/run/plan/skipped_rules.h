#pragma once

#include "contract/model.h"
#include "run/plan/request.h"

namespace lakepact::app {

/// Throws Error with kInvalidArgument if `--skip-rule` names a rule that none of `assets` has.
/// Reads no data.
void RequireSkippedRules(const contract::Contract& contract,
                         const std::vector<const contract::Asset*>& assets,
                         const CheckRequest& request);

}  // namespace lakepact::app
