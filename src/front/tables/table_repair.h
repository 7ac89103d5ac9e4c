#pragma once

// The use case `table repair`.

#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "lake/paimon/table/warehouse.h"

namespace lakepact::app {

struct RepairReport {
  CommitReport commit;
  /// One sentence for each thing that was rebuilt.
  std::vector<std::string> repairs;
};

/// Rebuilds what is derived from the table's snapshots and data files: its hints, its run records,
/// its hash index and its Iceberg view. Whatever `table verify --deep` then still finds is an error
/// in `findings`. A run record that cannot be rebuilt whole is mended only with `forget_inputs`.
RepairReport RepairTable(FileSystem& fs, const TableRef& ref, bool forget_inputs,
                         Diagnostics& findings);

}  // namespace lakepact::app
