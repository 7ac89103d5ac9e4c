#pragma once

// Where the columns and the rows of a query come from, by its parse tree. Names are in lower case.

#include <map>
#include <optional>
#include <set>
#include <string>

#include "support/sql/database.h"

namespace lakepact::sql {

/// For each name that a query gives to a value, the names that the value is computed from.
using Derivations = std::map<std::string, std::set<std::string>>;

/// Empty if the query can move a value to another name without spelling both, as a UNION can.
std::optional<Derivations> FindDerivations(Connection& connection, const std::string& query);

/// Rewrites `query`, which gives `columns` columns, to read `numbered` in place of one of `tables`.
/// That is the same rows with the column `kPosition`, which becomes the last of the result; a group
/// takes its least. Empty if the query's shape allows no such thing. The result may not bind.
std::optional<std::string> CarryPosition(Connection& connection, const std::string& query,
                                         size_t columns, const std::set<std::string>& tables,
                                         const std::string& numbered);

}  // namespace lakepact::sql
