#pragma once

#include "support/base/json.h"
#include "support/sql/trend.h"

namespace lakepact::sql {

/// Of the one value that a query node of DuckDB's parse tree gives, judged by its outer aggregates.
Trend FindTrend(const Json& select);

}  // namespace lakepact::sql
