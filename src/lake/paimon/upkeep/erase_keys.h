#pragma once

#include <cstdint>

#include "lake/paimon/table/delete_rows.h"
#include "lake/paimon/upkeep/traces.h"

namespace lakepact::upkeep {

/// Takes the selected rows out of a key table's live files, with every superseded version and
/// tombstone of their keys. So no older version is left to resurface, and no tombstone or index
/// entry to tell of a key that is gone. A newer version that is not selected stays. Counts the rows
/// that readers saw.
table::DeleteResult EraseKeys(const paimon::DataFiles& data, Traces& traces);

/// What `EraseKeys` would count.
int64_t CountKeysToErase(const paimon::DataFiles& data, Traces& traces);

}  // namespace lakepact::upkeep
