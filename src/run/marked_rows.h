#pragma once

#include <memory>
#include <vector>

#include "run/plan/plan.h"
#include "sources/source.h"

namespace lakepact::app {

/// The rows of a table that have all of the `wanted` marks and none of the `unwanted` ones, with
/// their own numbers. `table` must outlive the result.
std::unique_ptr<source::Source> PickMarkedRows(source::Source& table, std::vector<RowMark> wanted,
                                               const std::vector<RowMark>& unwanted);

}  // namespace lakepact::app
