#pragma once

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/pass/report.h"

namespace lakepact::app {

/// Fills the report's trend from its table's run records. If they cannot be read, it warns.
void AddTrend(FileSystem& fs, pipeline::Report& report, Diagnostics& findings);

}  // namespace lakepact::app
