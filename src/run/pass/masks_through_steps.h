#pragma once

#include "contract/model.h"
#include "run/pass/input_masks.h"
#include "run/pass/masked_columns.h"

namespace lakepact::pipeline {

/// Where the input's masked values are after the asset's last step. Adds an error for a step that
/// would match real values with a link's masked ones.
MaskedColumns FollowSteps(const contract::Asset& asset, const InputMasks& input,
                          Diagnostics& findings);

}  // namespace lakepact::pipeline
