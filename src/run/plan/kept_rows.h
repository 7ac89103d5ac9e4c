#pragma once

#include <memory>

#include "check/rules/kept_rows.h"
#include "run/plan/plan.h"
#include "run/plan/slice_traits.h"

namespace lakepact::app {

/// The rows in the target of `plan`, as they are when a rule first asks. The arguments
/// outlive the result.
std::unique_ptr<rules::KeptRows> OpenKeptRows(FileSystem& fs, const Plan& plan,
                                              const SliceTraits& traits);

}  // namespace lakepact::app
