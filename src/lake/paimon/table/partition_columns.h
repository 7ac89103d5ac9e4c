#pragma once

// How a new table, or a copy, gets its partitions.

#include <string>
#include <vector>

#include "schemas/paimon/schema.h"

namespace lakepact::table {

/// Partitions `schema` by these terms, in place of how it was. It gains the derived columns that
/// they need, and loses any others. Throws as `PlanPartitions` does.
void SetPartitions(std::vector<std::string> terms, paimon::TableSchema& schema);

/// Throws Error with kInvalidArgument if the table's options need the partition columns in the key,
/// and one of them is derived.
void CheckDerivedPartitions(const paimon::TableSchema& schema);

}  // namespace lakepact::table
