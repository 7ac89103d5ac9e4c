#pragma once

#include <map>
#include <string>
#include <vector>

#include "check/cast/typed_source.h"
#include "contract/model.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

/// Sets the masks that `overrides` gives by column, or by a path such as `customer.email`.
/// Throws Error with kInvalidArgument for an unknown column or strategy.
void OverrideMasks(contract::Asset& asset, const std::map<std::string, std::string>& overrides);

std::vector<AppliedMask> ListMasks(const std::vector<cast::FieldRef>& fields);

/// Adds a finding for each mask whose result could not be stored, and for each unknown label.
void CheckMasks(const contract::Asset& asset, Diagnostics& findings);

}  // namespace lakepact::pipeline
