#pragma once

#include <deque>
#include <exception>
#include <mutex>
#include <string>

#include "support/sql/database.h"
#include "support/sql/handles.h"

namespace lakepact::sql {

/// The table function through which DuckDB reads our batches. Thread-safe.
class ScanFunction {
 public:
  /// The function must outlive the database.
  void Register(duckdb_connection connection);

  /// Returns the call that scans `source`.
  std::string Add(TableSource source);
  const TableSource& source(int64_t id);

  /// An exception cannot cross DuckDB's C interface, so a callback leaves it here.
  void Remember(std::exception_ptr failure);
  /// Throws what a callback left, if any did.
  void RethrowFailure();

 private:
  std::mutex mutex_;
  std::deque<TableSource> sources_;
  std::exception_ptr failure_;
};

}  // namespace lakepact::sql
