#pragma once

#include <arrow/type_fwd.h>
#include <string>

#include "support/sql/scan_function.h"

namespace lakepact::sql {

/// Registers a scalar function from text to `result`. What it throws is left with `failures`.
void RegisterColumnFunction(duckdb_connection connection, const std::string& name,
                            const std::shared_ptr<arrow::DataType>& result, ColumnFunction function,
                            ScanFunction& failures);

}  // namespace lakepact::sql
