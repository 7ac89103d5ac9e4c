#pragma once

#include <string>

#include "support/sql/database.h"
#include "support/sql/handles.h"
#include "support/sql/interrupter.h"
#include "support/sql/scan_function.h"

namespace lakepact::sql {

/// A connection in the engine's own terms.
class Connection::Session {
 public:
  /// The arguments outlive it.
  Session(duckdb_database database, ScanFunction& scan_function, Interrupter& interrupter);

  duckdb_connection handle() const { return connection_.get(); }
  ScanFunction& scan_function() const { return scan_function_; }

  /// Throws as `Connection::Bind` does.
  StatementHandle Prepare(const std::string& sql);
  /// Throws as `Connection::Query` does.
  ResultHandle Run(const StatementHandle& statement);

  /// For a caller that runs a statement itself, which can be interrupted while the result lives.
  Interrupter::Running Start();
  /// Throws the cause of a failure, if it lies outside the engine.
  void RethrowFailure();

 private:
  ScanFunction& scan_function_;
  Interrupter& interrupter_;
  ConnectionHandle connection_;
};

}  // namespace lakepact::sql
