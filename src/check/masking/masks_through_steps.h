#pragma once

#include "check/masking/input_masks.h"
#include "check/masking/masked_columns.h"
#include "contract/model.h"

namespace lakepact::pipeline {

/// Where the input's masked values are after the asset's last step. Adds an error for a step that
/// would match real values with a link's masked ones.
MaskedColumns FollowSteps(const contract::Asset& asset, const InputMasks& input,
                          Diagnostics& findings);

}  // namespace lakepact::pipeline
