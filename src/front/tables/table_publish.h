#pragma once

#include "front/tables/commit_report.h"
#include "lake/paimon/table/warehouse.h"
#include "schemas/paimon/options.h"

namespace lakepact::app {

/// Stores the view's `options` with the table, gives it a view if it has none, and brings that up
/// to date. `committed` tells whether the table's options changed. Throws Error with
/// kInvalidArgument or kUnsupported, before anything is written, if the view cannot be had.
CommitReport PublishTable(FileSystem& fs, const TableRef& ref, const paimon::Options& options,
                          Diagnostics& findings);

}  // namespace lakepact::app
