#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/datum.h"

namespace lakepact {

/// Selects partitions: a value, or nullopt for any value, for each partition column.
using PartitionPattern = std::vector<std::optional<Datum>>;

bool Matches(const PartitionPattern& pattern, std::span<const Datum> partition);

/// Replaces the characters that Hive keeps out of a partition's folder name with `%XX`.
std::string EscapePathName(std::string_view text);

}  // namespace lakepact
