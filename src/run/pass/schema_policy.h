#pragma once

// What LakeLogic's `schema_policy` and `cast_to_string` make of a contract's fields.

#include "check/masking/masks.h"
#include "contract/model.h"
#include "lakepact/diagnostic.h"

namespace lakepact::pipeline {

/// Under `cast_to_string`, makes every field text. One that holds a masked field is redacted whole.
void ApplyCastToString(contract::Asset& asset);

/// Passes on the findings of `CompareColumns`, as strict or as quiet as the policy wants them.
void ApplySchemaPolicy(const contract::SchemaPolicy& policy, const Diagnostics& differences,
                       Diagnostics& findings);

}  // namespace lakepact::pipeline
