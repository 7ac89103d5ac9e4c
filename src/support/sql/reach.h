#pragma once

// Whether a query can be run on parts of a table, one at a time, and give the same rows.

#include <set>
#include <string>

#include "support/sql/database.h"

namespace lakepact::sql {

/// What a row of the table can lead to, from the least to the most.
enum class Reach {
  /// At most one row of the result, whatever the other rows are.
  kOneRow,
  /// Any number of rows, whatever the other rows are, as with `unnest` or a join to another table.
  kManyRows,
  /// The result may depend on the other rows, as with a window, a group, DISTINCT or LIMIT.
  kOtherRows,
};

/// For the rows of `tables`, which are names in lower case for one table. A query of a shape that
/// it does not know has kOtherRows. The caller rules out aggregates without GROUP BY, which only
/// binding can tell from other functions.
Reach FindReach(Connection& connection, const std::string& query,
                const std::set<std::string>& tables);

}  // namespace lakepact::sql
