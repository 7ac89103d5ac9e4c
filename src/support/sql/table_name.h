#pragma once

#include <optional>
#include <set>
#include <string>

#include "support/base/json.h"
#include "support/sql/user_query.h"

namespace lakepact::sql {

/// The stored table that `node`, an item of a FROM clause, names; nullopt if it is anything else,
/// such as one of the lower-case names that WITH clauses have `defined`. Throws Error with
/// kInvalidSql for a bad argument, and for an item that would reach past the tables.
std::optional<TableName> ReadTableName(Connection& connection, const Json& node,
                                       const std::set<std::string>& defined);

}  // namespace lakepact::sql
