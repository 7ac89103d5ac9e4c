#include "support/sql/session.h"

#include "support/sql/errors.h"

namespace lakepact::sql {

Connection::Session::Session(duckdb_database database, ScanFunction& scan_function,
                             Interrupter& interrupter)
    : scan_function_(scan_function), interrupter_(interrupter) {
  if (duckdb_connect(database, connection_.out()) != DuckDBSuccess) {
    throw Error(codes::kInternal, "the SQL engine refused a connection");
  }
}

StatementHandle Connection::Session::Prepare(const std::string& sql) {
  // Preparing computes the constants, which can take long too.
  const Interrupter::Running running = Start();
  StatementHandle statement;
  if (duckdb_prepare(handle(), sql.c_str(), statement.out()) == DuckDBSuccess) return statement;
  RethrowFailure();
  const char* const message = duckdb_prepare_error(statement.get());
  throw BindError(message == nullptr ? "" : message);
}

ResultHandle Connection::Session::Run(const StatementHandle& statement) {
  const Interrupter::Running running = Start();
  ResultHandle result;
  const duckdb_state state = duckdb_execute_prepared(statement.get(), result.out());
  interrupter_.ThrowIfStopped();
  if (state == DuckDBSuccess) return result;
  scan_function_.RethrowFailure();
  const char* const message = duckdb_result_error(result.out());
  throw RunError(duckdb_result_error_type(result.out()), message == nullptr ? "" : message);
}

Interrupter::Running Connection::Session::Start() {
  return {interrupter_, [connection = handle()] { duckdb_interrupt(connection); }};
}

void Connection::Session::RethrowFailure() {
  interrupter_.ThrowIfStopped();
  scan_function_.RethrowFailure();
}

}  // namespace lakepact::sql
