#pragma once

// Errors that SQL of ours raises on purpose. Unlike DuckDB's `error()`, they work inside TRY, and
// their messages cannot hold a value.

#include <cstdint>
#include <string>
#include <string_view>

#include "lakepact/diagnostic.h"

namespace lakepact::sql {

/// Takes a `Fault`'s number and fails, or takes null and gives true.
inline constexpr const char* kFaultFunction = "lakepact_fault";

enum class Fault {
  /// These fail the row or the query, with kQueryFailed.
  kDivisionByZero,
  kMatchLimit,
  kNoSuchElement,
  /// This stops the run, with kSqlRefused.
  kUnsureSpelling,
};

/// SQL that raises `fault` where `condition` holds, and otherwise gives `value`.
std::string Unless(std::string_view condition, Fault fault, std::string_view value);

Error FaultError(int64_t fault);

}  // namespace lakepact::sql
