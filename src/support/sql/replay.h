#pragma once

// Finds the rows on which an expression raises an error. DuckDB fails the whole query and does not
// say for which row, so the rows are fed to it in slices, and the last slice is the one to blame.

#include <cstdint>
#include <string>
#include <vector>

#include "support/sql/database.h"
#include "support/sql/handles.h"

namespace lakepact::sql {

void RegisterReplayFunction(duckdb_connection connection);

/// The first column of `groups`, a query, is a list of BIGINT ids. `expression` reads its other
/// columns, as the table `alias`. Returns the ids of the groups on which it raises an error, each
/// of which costs about one query. Throws as `Connection::Query` does for any other failure.
std::vector<int64_t> ReplayForErrors(Connection& connection, const std::string& groups,
                                     const std::string& alias, const std::string& expression);

}  // namespace lakepact::sql
