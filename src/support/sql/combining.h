#pragma once

// Whether a query's result for one row depends on which other rows it is given.

#include <set>
#include <string>

#include "support/sql/database.h"

namespace lakepact::sql {

enum class Combining {
  /// The rows do not affect each other. Choosing among rows by a rank, or in QUALIFY, also counts
  /// as this, since that is how duplicates are dropped.
  kNone,
  /// Rows stay apart, but take a value from others, as with a running sum or a total in a subquery.
  kCompares,
  /// One row stands for several.
  kGroups,
};

/// For the rows of `tables`, whose names are in lower case.
Combining FindCombining(Connection& connection, const std::string& query,
                        const std::set<std::string>& tables);

}  // namespace lakepact::sql
