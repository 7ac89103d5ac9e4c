#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/sql/scan_function.h"

namespace lakepact::sql {

/// Registers a scalar function from text to text. What it throws is left with `failures`.
void RegisterTextFunction(duckdb_connection connection, const std::string& name,
                          std::function<std::string(std::string_view)> function,
                          ScanFunction& failures);

}  // namespace lakepact::sql
