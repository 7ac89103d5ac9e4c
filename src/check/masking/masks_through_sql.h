#pragma once

#include <map>
#include <string>

#include "check/masking/masked_columns.h"
#include "support/sql/database.h"

namespace lakepact::pipeline {

/// The masked columns of a query's result, by its parse tree. `tables` are by their names in lower
/// case, and any other name means `rows`. SQL that cannot be parsed gives `rows`, since it will be
/// refused when it is bound.
MaskedColumns FollowQuery(sql::Connection& connection, const std::string& query,
                          const MaskedColumns& rows,
                          const std::map<std::string, MaskedColumns>& tables);

}  // namespace lakepact::pipeline
