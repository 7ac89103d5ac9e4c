#pragma once

#include <optional>

#include "lake/paimon/store.h"
#include "lake/write/writer.h"

namespace lakepact::table {

/// The rows of a key table at `snapshot`, and those that it remembers, as `Writer::ReadStored`
/// gives them.
void ReadStoredRows(const paimon::Store& store, const paimon::TableSchema& schema,
                    const std::optional<paimon::Snapshot>& snapshot, const Consumer& consume);

/// The newest record of each key in each bucket, as versioned rows. Tombstones are among them.
/// `consume` is called on several threads.
void ReadNewestRecords(const paimon::Store& store, const paimon::TableSchema& schema,
                       const paimon::Snapshot& snapshot, const Consumer& consume);

}  // namespace lakepact::table
