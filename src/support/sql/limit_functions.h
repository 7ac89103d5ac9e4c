#pragma once

// The SQL functions that lakepact puts into a user's SQL. Each gives true, or fails the query.

#include <cstdint>
#include <optional>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/sql/handles.h"

namespace lakepact::sql {

/// Takes text, and fails if it nests arrays and objects deeper than the engine's stack allows.
inline constexpr const char* kShallowFunction = "lakepact_shallow";
/// Takes the bytes that each row is about to allocate, which the engine would not count against
/// its memory limit. Fails if those of one vector of rows come to too much of it.
inline constexpr const char* kFitsFunction = "lakepact_fits";

void RegisterLimitFunctions(duckdb_connection connection, int64_t memory_limit);

/// The Error for an engine's message, without its prefix, that one of these functions caused.
std::optional<Error> LimitError(std::string_view message);

}  // namespace lakepact::sql
