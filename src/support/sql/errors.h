#pragma once

// The SQL engine's errors in our words.

#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/sql/handles.h"

namespace lakepact::sql {

/// For a statement that does not parse or bind. No row has been read, so it may quote the query.
Error BindError(std::string_view engine_message);

/// For SQL that names a column which is not there, and the name in such an error. It is empty for
/// any other error.
Error NoColumnError(std::string_view column, std::string hint);
std::string_view MissingColumnOf(const Diagnostic& error);

/// For a statement that failed while running. The engine's message would quote values from the
/// data, so only the kind of failure is told.
Error RunError(duckdb_error_type type, std::string_view engine_message);

/// The same for a user who may see the data, and so is told the value too.
Error QuotingRunError(duckdb_error_type type, std::string_view engine_message);

}  // namespace lakepact::sql
