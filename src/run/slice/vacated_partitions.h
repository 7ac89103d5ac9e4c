#pragma once

#include "run/slice/context.h"
#include "sources/tables/table_source.h"

namespace lakepact::app {

/// For an overwrite that takes all of `table`: notes the partitions that earlier loads from it
/// wrote, which are replaced even if they get no row. Adds an error if they cannot be told.
void VacateEarlierPartitions(SliceContext& context, const source::TableSource& table);

}  // namespace lakepact::app
