#pragma once

#include <arrow/type_fwd.h>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lakepact/predicate.h"
#include "support/base/json.h"
#include "support/sql/database.h"

namespace lakepact::sql {

/// Whether a column reference, given as its dotted parts, is certain to mean the table's own column
/// if the table has one of that name.
using OwnsReference = std::function<bool(const std::vector<std::string>&)>;

/// A predicate on the field ids of `schema` that passes every row for which `condition`, a node of
/// a parse tree, is true. It takes only tests of a bare column against constants, which DuckDB
/// compares in the column's own type; all else counts as true.
Predicate ToPruning(Database& database, Connection& connection,
                    const std::shared_ptr<arrow::Schema>& schema, const Json& condition,
                    const OwnsReference& owns);

}  // namespace lakepact::sql
