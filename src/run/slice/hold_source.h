#pragma once

#include "run/slice/context.h"
#include "sources/tables/source_hold.h"

namespace lakepact::app {

/// If the run's source is a table, keeps its expiry from what the target still needs. Call it once
/// the rows are chosen, and before the intake is sealed. The result may be empty.
source::Acknowledge HoldSourceTable(const SliceContext& context, bool has_rows);

}  // namespace lakepact::app
