#pragma once

// The columns that scd2, soft deletes and lineage fill in. A contract may declare them, to choose
// their types, but the input does not bring them.

#include "run/plan/plan.h"

namespace lakepact::app {

/// Sets `plan.input` and `plan.filled`, for a plan that has its strategy. Throws Error with
/// kInvalidArgument, pointing at the setting that cannot be followed.
void PlanFilledColumns(Plan& plan);

/// Moves the columns of soft deletes from `input` to `filled`. Throws in the same way.
void FillSoftDeletes(contract::Asset& input, bool has_operations, pipeline::FilledColumns& filled);

}  // namespace lakepact::app
