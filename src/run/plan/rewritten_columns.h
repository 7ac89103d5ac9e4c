#pragma once

#include <string_view>

#include "contract/model.h"

namespace lakepact::app {

/// For the check of a stored table. A rule that runs before the post steps has judged other values
/// than the stored ones if such a step computes one of its columns from itself, as `amount * 100`
/// does. This marks those rules as skipped.
void SkipRulesOfRewrittenColumns(contract::Asset& asset);

/// Whether one of the asset's transformations reads or makes a column of this name.
bool StepsName(const contract::Asset& asset, std::string_view column);

}  // namespace lakepact::app
