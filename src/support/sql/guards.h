#pragma once

#include "support/base/json.h"
#include "support/sql/database.h"

namespace lakepact::sql {

/// Rewrites the parse tree of a user's SQL wherever DuckDB 1.5.1 could crash, or could allocate
/// without regard to its memory limit. Results, their types and their names stay the same, except
/// that the query may fail with kSqlLimit. Returns whether the tree changed.
bool AddGuards(Connection& connection, Json& tree);

}  // namespace lakepact::sql
