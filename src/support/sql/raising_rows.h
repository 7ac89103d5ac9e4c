#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/sql/database.h"

namespace lakepact::sql {

struct IdentifiedRows {
  std::string query;
  /// What an expression calls the rows.
  std::string alias;
  /// Those of the query's columns that an expression may read.
  std::vector<std::string> columns;
  /// The query's BIGINT column that tells its rows apart.
  std::string id;
};

/// The ids, ascending, of the rows on which `expression` raises an error. It must look at no other
/// row. DuckDB's own TRY is not used, since it corrupts memory in 1.5.1 and takes only some kinds
/// of error. Throws as `Connection::Query` does for any other failure.
std::vector<int64_t> FindRaisingRows(Connection& connection, const IdentifiedRows& rows,
                                     const std::string& expression);

}  // namespace lakepact::sql
