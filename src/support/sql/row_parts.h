#pragma once

// Takes an expression apart, to learn on which rows it may raise an error.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/base/json.h"
#include "support/sql/database.h"

namespace lakepact::sql {

/// `expression` itself if it has no subquery or window. Otherwise one that computes those of its
/// parts which every row evaluates and which look at no other row; nullopt if there are none.
std::optional<std::string> OwnRowPart(Connection& connection, const std::string& expression);

/// Conditions that pick, without raising an error, the rows on which a cast or a common function in
/// the tree would raise one. Inner ones come first, and a later one may raise on the rows that an
/// earlier one picks. They do not know what the optimizer leaves out.
std::vector<std::string> LikelyErrors(Connection& connection, const Json& expression);

/// In lower case, every name in the tree that may be a column's or a table's. Has `*` if it takes
/// columns by a pattern or by position, and `t.*` if it may take the whole row of a table `t`.
std::set<std::string> NamesIn(const Json& expression);

}  // namespace lakepact::sql
