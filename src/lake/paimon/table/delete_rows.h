#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "formats/datafile/reader.h"
#include "lake/paimon/store.h"
#include "lakepact/predicate.h"
#include "support/columnar/arrays.h"

namespace lakepact::table {

/// Picks rows of a table.
struct RowSelection {
  /// The top-level columns that `matching` reads, as indexes into the schema's fields.
  std::vector<int> columns;
  /// Passes at least the rows that match. It skips files.
  Predicate pruning;
  /// Thread-safe. The batch has at least `columns`, by name.
  std::function<columnar::Rows(const arrow::RecordBatch&)> matching;
};

/// Some rows of a data file, by their positions.
struct RowsInFile {
  paimon::ManifestEntry entry;
  std::shared_ptr<const datafile::RowPositions> rows;
};

struct DeleteResult {
  /// Nullopt if no row matched, and so nothing was committed.
  std::optional<int64_t> snapshot_id;
  int64_t rows = 0;
};

/// Deletes the matching rows in one commit, and leaves compaction and publishing to the caller. A
/// key table gets tombstones, which hold only the key and its ordering columns. In an append table
/// the files that hold matches are rewritten without them. `schema` is the table's newest. Starts
/// again after a lost race; throws as `Table::Bind` and `Write::Commit` do.
DeleteResult DeleteRows(const paimon::Store& store, const paimon::TableSchema& schema,
                        const RowSelection& selection);

/// The same for known rows of an append table's live files. Throws Error with kStaleCommit if one
/// of the files has left the table.
DeleteResult DeleteAt(const paimon::Store& store, const paimon::TableSchema& schema,
                      const std::vector<RowsInFile>& victims);

}  // namespace lakepact::table
