#include "lake/paimon/table/packed_history.h"

#include "lake/paimon/table/commit_log.h"
#include "lake/paimon/table/packed_runs.h"

namespace lakepact::table {

int64_t PackHistory(const paimon::Store& store) {
  const int64_t records = PackRunRecords(store, /*dry_run=*/false);
  return records + CommitLog(store).PackFiles(/*dry_run=*/false);
}

int64_t CountFilesToPack(const paimon::Store& store) {
  return PackRunRecords(store, /*dry_run=*/true) + CommitLog(store).PackFiles(/*dry_run=*/true);
}

}  // namespace lakepact::table
