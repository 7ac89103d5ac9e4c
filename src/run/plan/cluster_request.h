#pragma once

// A request on its way from the driver to the executors.

#include <memory>
#include <string>
#include <string_view>

#include "run/cluster/executor.h"
#include "run/plan/run.h"

namespace lakepact::app {

/// What `BindShipped` takes, with paths that hold in any folder. `writes` is false for `check`.
std::string ShipRequest(const Document& contract, RunRequest request, bool writes);

/// As `Executor::with_job`. Throws the first finding that is an error.
void BindShipped(FileSystem& fs, std::string_view request, std::unique_ptr<source::Source> rows,
                 const distributed::Executor::UseJob& use);

}  // namespace lakepact::app
