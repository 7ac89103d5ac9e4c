#pragma once

// A request on its way from the driver to the executors.

#include <memory>
#include <string>
#include <string_view>

#include "run/cluster/executor.h"
#include "run/plan/plan.h"
#include "run/plan/slice_traits.h"

namespace lakepact::app {

/// What `BindShipped` takes, with paths that hold in any folder.
std::string ShipRequest(const Plan& plan, const SliceTraits& traits);

/// As `Executor::with_job`. Throws the first finding that is an error.
void BindShipped(FileSystem& fs, std::string_view request, std::unique_ptr<source::Source> rows,
                 const distributed::Executor::UseJob& use);

}  // namespace lakepact::app
