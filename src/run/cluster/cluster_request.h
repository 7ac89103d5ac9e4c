#pragma once

// A request on its way from the driver to the executors.

#include <functional>
#include <string>
#include <string_view>

#include "run/plan/bound_job.h"

namespace lakepact::app {

/// What the functions below take, with paths that hold in any folder.
std::string ShipRequest(const Plan& plan, const SliceTraits& traits);

/// Binds the driver's job to a task's rows, and calls `use`. Throws the first finding that is an
/// error.
void BindShipped(FileSystem& fs, std::string_view request, source::Source& rows,
                 const pipeline::ShareOptions& share,
                 const std::function<void(const BoundJob&)>& use);

/// Binds the job only as far as the survey of its columns, and calls `use` with that.
void SurveyShipped(FileSystem& fs, std::string_view request, source::Source& rows,
                   const std::function<void(const transform::Survey&)>& use);

}  // namespace lakepact::app
