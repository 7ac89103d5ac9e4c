#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/delete_rows.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A purge has not finished: something still holds rows that were to be erased.
inline constexpr Code kPurgeIncomplete{"purge-incomplete"};
}  // namespace lakepact::codes

namespace lakepact::upkeep {

struct PurgeResult {
  bool committed = false;
  /// Of those that readers saw.
  int64_t rows = 0;
  /// The history that was lost.
  std::vector<int64_t> snapshots;
  std::vector<std::string> tags;
  /// Those without the rows that lay before one with them. They can still be read by their ids.
  std::vector<int64_t> snapshots_kept;
};

/// Erases the selected rows from a table, its history and its Iceberg view.
class Purge {
 public:
  /// Tests every row that a snapshot or a tag has, once, and changes nothing. `store` has an
  /// absolute root. `selection` is on `schema`, the table's newest, and outlives this. `tested` are
  /// those of its columns that the user's condition reads.
  Purge(const paimon::Store& store, const paimon::TableSchema& schema,
        const table::RowSelection& selection, std::span<const int> tested = {});
  ~Purge();

  /// What `Run` would do and report.
  PurgeResult Foresee(Diagnostics& findings);

  /// Whatever still holds one of the rows afterwards is an error in `findings`, with
  /// kPurgeIncomplete. Safe to interrupt and repeat.
  PurgeResult Run(Diagnostics& findings);

  /// The partitions that had one of the rows in a live file, and have no file after `Run`.
  std::vector<std::vector<Datum>> EmptiedPartitions() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace lakepact::upkeep
