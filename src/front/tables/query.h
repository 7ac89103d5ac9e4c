#pragma once

// The use case `query`.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "front/tables/row_printer.h"
#include "lake/paimon/version.h"
#include "lakepact/file_system.h"

namespace lakepact::app {

struct QueryRequest {
  std::string sql;
  std::string warehouse;
  /// For each table to which the SQL gives no version of its own.
  paimon::Version version;
  int64_t memory_limit = int64_t{1} << 30;
  /// Once this turns true, the query fails with kCancelled.
  const std::atomic<bool>* cancelled = nullptr;
};

/// Streams the result to `printer`, and ends early if that takes no more. Throws Error with
/// kInvalidSql or kQueryFailed, or as reading a table does; some rows may be out by then.
void Query(FileSystem& fs, const QueryRequest& request, RowPrinter& printer);

/// A query for a program, to be run any number of times on the snapshots that its tables had when
/// it was prepared. Thread-safe, and cheap to copy. Throws as `Query` does.
class PreparedQuery {
 public:
  /// Opens the tables and reads no rows. `fs` must outlive the query and its copies.
  PreparedQuery(FileSystem& fs, QueryRequest request);

  /// A repeated column name gets a suffix.
  const std::shared_ptr<arrow::Schema>& schema() const { return schema_; }

  /// Hands over the rows until `consume` returns false. `cancelled` stands for the request's.
  void Run(const std::atomic<bool>& cancelled,
           const std::function<bool(std::shared_ptr<arrow::RecordBatch>)>& consume) const;

 private:
  class Tables;
  std::shared_ptr<Tables> tables_;
  std::shared_ptr<arrow::Schema> schema_;
};

}  // namespace lakepact::app
