#pragma once

// Dates, times and timestamps as Iceberg's JSON spells them, to the nanosecond and for any year.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lakepact/iceberg/types.h"

namespace lakepact::iceberg {

/// In the unit of `type`. Nullopt for other text, a value out of range, or an offset from UTC.
std::optional<int64_t> TemporalFromText(TypeId type, std::string_view text);

std::string TemporalToText(TypeId type, int64_t value);

}  // namespace lakepact::iceberg
