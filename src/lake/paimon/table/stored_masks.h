#pragma once

// A Paimon table keeps its masks in its options, among the notes of its fields.

#include <string>

#include "schemas/paimon/schema.h"
#include "schemas/table/masks.h"

namespace lakepact::table {

/// The masks that every writer must apply.
StoredMasks MasksOf(const paimon::TableSchema& schema);

/// Those, and the masks that the values of other columns came with.
StoredMasks HeldMasks(const paimon::TableSchema& schema);

/// Records the strategy, the format and, unless that is empty, the check value of `mask`, in place
/// of the masks of the field at `path` and of those inside it. An empty strategy leaves none.
/// Throws Error with kInvalidArgument if there is no such field.
void SetMask(paimon::TableSchema& schema, const std::string& path, const StoredMask& mask);

/// Records that the values at `path`, whose column must exist, have been through `mask`. This is
/// what a quarantine keeps of its table's masks.
void SetHeldMask(paimon::TableSchema& schema, const std::string& path, const StoredMask& mask);

}  // namespace lakepact::table
