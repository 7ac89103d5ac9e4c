#pragma once

// The columns that scd2, soft deletes and lineage fill in. A contract may declare them, to choose
// their types, but the input does not bring them.

#include <string_view>

#include "run/plan/strategy.h"

namespace lakepact::app {

/// Moves them from `plan.input` to `plan.filled`, for a plan that has its strategy and operation
/// column. Throws Error with kInvalidArgument, pointing at the setting that cannot be followed.
void PlanFilledColumns(const contract::Contract& contract, std::string_view contract_file,
                       WritePlan& plan);

}  // namespace lakepact::app
