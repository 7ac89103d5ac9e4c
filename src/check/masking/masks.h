#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/cast/typed_source.h"
#include "check/masking/applied_mask.h"
#include "contract/model.h"

namespace lakepact::pipeline {

/// It, or a field within it, has a mask.
bool HoldsAMask(const contract::Field& field);

/// The contract or a flag names the mask `none` for it.
bool IsOpenOnRequest(const contract::Field& field);

/// Sets the masks that `overrides` gives by column, or by a path such as `customer.email`.
/// Throws Error with kInvalidArgument for an unknown column or strategy.
void OverrideMasks(contract::Asset& asset, const std::map<std::string, std::string>& overrides);

std::vector<AppliedMask> ListMasks(const std::vector<cast::FieldRef>& fields);

/// Adds a finding for each mask whose result could not be stored, and for each unknown label.
void CheckMasks(const contract::Asset& asset, Diagnostics& findings);

}  // namespace lakepact::pipeline
