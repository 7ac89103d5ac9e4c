#pragma once

#include <optional>

#include "lake/paimon/store.h"
#include "sinks/target/target.h"

namespace lakepact::target {

/// The rows of a key table at `snapshot`, and those that it remembers, as `StoredRows` gives them.
void ReadStoredRows(const paimon::Store& store, const paimon::TableSchema& schema,
                    const std::optional<paimon::Snapshot>& snapshot, const Consumer& consume);

}  // namespace lakepact::target
