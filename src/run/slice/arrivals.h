#pragma once

// When each input of a merge arrived. If no column orders two changes to a key, the one that
// arrived later wins.

#include <string>
#include <vector>

#include "lake/write/arrival.h"
#include "run/slice/context.h"

namespace lakepact::app {

/// `names` or `times`, as the flag or the contract says; empty if neither does.
std::string FileOrder(const SliceContext& context);

/// Notes the arrival of each input of `source` in `context.intake.files`. A replay's inputs keep
/// the arrival that they had. Returns what the write needs to know, which is nothing if no key can
/// repeat and no later run can ask which file wrote a row.
std::vector<table::Arrival> PlanArrivals(SliceContext& context, const source::Source& source);

}  // namespace lakepact::app
