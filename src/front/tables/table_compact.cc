#include "front/tables/table_compact.h"

#include "lake/paimon/lsm/compact.h"
#include "lake/paimon/table/columns.h"

namespace lakepact::app {

CommitReport CompactTable(FileSystem& fs, const TableRef& table, bool full, Diagnostics& findings) {
  const paimon::Store store = OpenTable(fs, table);
  if (const auto schema = store.LatestSchema()) table::CheckTypes(schema->fields);
  const auto change = [&](CommitReport& report) {
    const lsm::CompactResult result = lsm::Compact(store, full);
    report.committed = result.snapshot_id.has_value();
    report.snapshot_id = result.snapshot_id;
    report.counts = {{"files_removed", result.files_removed},
                     {"files_written", result.files_written},
                     {"files_moved", result.files_moved},
                     {"rows_dropped", result.rows_dropped}};
  };
  return CommitAndMaintain(store, FullName(Locate(table)), change, findings);
}

}  // namespace lakepact::app
