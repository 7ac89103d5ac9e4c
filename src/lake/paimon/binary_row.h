#pragma once

// Paimon's row encoding, in which manifests hold partitions, keys and bounds. A time is a Datum of
// microseconds; so is a timestamp, up to precision 6, and above that it is one of nanoseconds.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/datum.h"
#include "schemas/table/types.h"

namespace lakepact::paimon {

/// The field count and then the row, byte for byte as Java writes them. The value of a nested
/// column must be null.
std::string SerializeRow(std::span<const Datum> values, std::span<const DataType> types);

/// The row of no fields.
std::string EmptyRow();

/// Nested values come back as null, and so do timestamps that 64 bits cannot hold. Throws Error
/// with kCorrupt, also when the row has another number of fields.
std::vector<Datum> DeserializeRow(std::string_view bytes, std::span<const DataType> types);

}  // namespace lakepact::paimon
