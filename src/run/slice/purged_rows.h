#pragma once

#include "run/slice/context.h"

namespace lakepact::app {

/// For an incremental load or a replay whose inputs are recorded in the context. Where `source`
/// reads again what the table took before a purge, the load leaves the purged rows out. Adds an
/// error if it cannot recognise them.
void KeepPurgedRowsOut(SliceContext& context, const source::Source& source);

}  // namespace lakepact::app
