#pragma once

// The use cases `table create`, `table write` and `table delete`.

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "front/tables/commit_report.h"
#include "lake/paimon/table/warehouse.h"
#include "run/pass/report.h"
#include "run/plan/request.h"
#include "run/plan/text_flags.h"
#include "support/base/document.h"

namespace lakepact::app {

/// What a new table has beside its columns.
struct TableLayout {
  /// Each is a column, or several with commas between them.
  std::vector<std::string> primary_key;
  std::vector<std::string> partition_by;
  std::map<std::string, std::string> options;
};

/// The columns that one of those lists names.
std::vector<std::string> SplitNames(const std::vector<std::string>& lists);

struct CreateRequest {
  TableRef table;
  TableLayout layout;
  /// The columns come from exactly one of these four.
  std::string columns;
  std::vector<std::string> sources;
  const source::ArrowStream* stream = nullptr;
  const Document* contract = nullptr;
  std::string asset;
  /// For `sources`.
  TextFlags text;
};

/// Stores a schema, and no snapshot. Throws Error with kAlreadyExists if the table is there; what
/// is wrong with a contract goes to `findings`.
CommitReport CreateTable(FileSystem& fs, const CreateRequest& request, Diagnostics& findings);

struct WriteRequest {
  TableRef table;
  TableLayout layout;
  std::vector<std::string> sources;
  /// Rows to write in place of `sources`. The call consumes it.
  const source::ArrowStream* stream = nullptr;
  TextFlags text;
  /// Empty for a merge into a key table, and an append to any other.
  std::string strategy;
  std::map<std::string, std::string> partition;
  std::string op_column;
  std::string run_id;
  int64_t memory_limit = int64_t{1} << 30;
  bool allow_empty = false;
  bool allow_shrink = false;
  std::function<void(double)> progress;
  const std::atomic<bool>* cancelled = nullptr;
};

struct WriteReport {
  CommitReport commit;
  /// The run id, or all of an append's input, had been committed before.
  bool already_committed = false;
  std::vector<pipeline::ReplacedPartition> partitions;
};

/// Commits all the rows of the sources, or none with an error in `findings`. Creates the table if
/// it is absent. Counts `rows_read`.
WriteReport WriteTable(FileSystem& fs, const WriteRequest& request, Diagnostics& findings);

/// Deletes the rows for which the SQL condition `where` is true. Counts `rows_deleted`.
CommitReport DeleteFromTable(FileSystem& fs, const TableRef& table, const std::string& where,
                             Diagnostics& findings);

}  // namespace lakepact::app
