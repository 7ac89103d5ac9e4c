#pragma once

// Follows the real values of masked columns through the transformations, in both directions.

#include "check/transform/flow.h"
#include "lakepact/diagnostic.h"

namespace lakepact::pipeline {

/// The names of the columns that hold, feed or are computed from a masked column's real values.
transform::Names FindSecrets(const transform::Flow& flow);

/// Whether the field is `secret`, and neither has a mask nor names the mask `none`.
bool IsExposed(const contract::Field& field, const transform::Names& secret);

/// Call it after the last step. Adds an error for each exposed field that would be stored. One that
/// feeds a masked column may be stored if a step takes that value out of it: the rows in which the
/// value is still there are then set aside.
void GuardSecrets(transform::Flow& flow, Diagnostics& findings);

}  // namespace lakepact::pipeline
