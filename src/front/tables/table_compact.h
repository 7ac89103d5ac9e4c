#pragma once

#include "front/tables/commit_report.h"
#include "lake/paimon/table/warehouse.h"

namespace lakepact::app {

/// Compacts what is due, or everything if `full`. The report counts `files_removed`,
/// `files_written`, `files_moved` and `rows_dropped`.
CommitReport CompactTable(FileSystem& fs, const TableRef& table, bool full, Diagnostics& findings);

}  // namespace lakepact::app
