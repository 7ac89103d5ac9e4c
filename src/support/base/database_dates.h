#pragma once

#include <optional>
#include <string_view>

#include "support/base/calendar.h"

namespace lakepact {

/// `ParseIsoDateTime`, and also what databases and we write beyond it: a year with a
/// sign, which may have more than four digits, PostgreSQL's ` BC` at the end, DuckDB's ` (BC)`
/// after the date, and an offset with seconds, such as `+00:19:32`. A year beyond 290,000 is
/// refused, so the moment fits 64 bits of microseconds.
std::optional<DateTime> ParseDatabaseDateTime(std::string_view text);

}  // namespace lakepact
