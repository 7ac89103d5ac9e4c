#pragma once

// The use case `table copy`.

#include <atomic>
#include <cstdint>
#include <string>

#include "front/tables/table_write.h"
#include "front/tables/transfer_report.h"
#include "lake/paimon/table/warehouse.h"

namespace lakepact::codes {
/// The key that was chosen for a copy is null in some rows, or is the same in several.
inline constexpr Code kKeyMisfit{"key-misfit"};
}  // namespace lakepact::codes

namespace lakepact::app {

struct CopyRequest {
  TableRef table;
  /// The copy's name in the same warehouse.
  std::string to;
  /// What it leaves empty stays as in the original. Its options are added to the original's.
  TableLayout layout;
  bool no_primary_key = false;
  bool no_partitions = false;
  /// The column that orders the changes to a key of the copy.
  std::string order_by;
  /// Of the rows that share a new key, keeps the newest instead of refusing the copy.
  bool deduplicate = false;
  int64_t memory_limit = int64_t{1} << 30;
  const std::atomic<bool>* cancelled = nullptr;
};

/// Makes a new table with the present rows of another, its quarantine, and all that it remembers of
/// runs, masks and purges. Counts `rows_copied` and `rows_dropped`. If the rows do not fit the new
/// key, it leaves no table and adds an error to `findings`. Repeat it after a failure. Throws Error
/// with kAlreadyExists if the name is taken.
TransferReport CopyTable(FileSystem& fs, const CopyRequest& request, Diagnostics& findings);

}  // namespace lakepact::app
