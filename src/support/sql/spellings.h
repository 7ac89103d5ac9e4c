#pragma once

#include <string>
#include <string_view>

namespace lakepact::sql {

/// DuckDB's SQL with the common spellings of other systems that it lacks, such as NVL and RLIKE,
/// put into its own words. Anything else stays as it is. Throws Error with kInvalidSql.
std::string RespellForDuckDb(std::string_view sql);

}  // namespace lakepact::sql
