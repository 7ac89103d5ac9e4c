#pragma once

// A key whose newest version a purge selects is gone as a whole, whatever its other rows hold.

#include <vector>

#include "front/tables/key_set.h"
#include "front/tables/real_condition.h"
#include "lake/paimon/store.h"

namespace lakepact::app {

/// The columns that all versions of a row share: the primary key, but for the start of a version
/// in an scd2 table. Empty for a table without a key.
std::vector<DataField> MemberKey(const paimon::Store& store, const paimon::TableSchema& schema);

/// `keys` are of `MemberKey`, and each has a version that the condition selects. Removes those
/// whose newest version it does not select. Returns whether the others have a stored version or a
/// tombstone that it does not select. Reads only the columns of the key and of the condition.
bool KeepGoneKeys(const paimon::Store& store, const paimon::TableSchema& schema,
                  const RealCondition& condition, KeySet& keys);

}  // namespace lakepact::app
