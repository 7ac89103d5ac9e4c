#pragma once

#include <string>
#include <string_view>

#include "lake/paimon/store.h"

namespace lakepact::app {

/// Whether `value` has the form that the mask `hash` gives.
bool IsHash(std::string_view value);

/// A table without a check value of its salt may have been hashed without one, which shows if it
/// holds both a real value and its hash. Throws Error with kMaskKey if it does, while the
/// environment has a salt that gives none of its hashes.
void RefuseSaltOnUnsaltedHashes(const paimon::Store& store, const paimon::TableSchema& schema,
                                const std::string& name);

}  // namespace lakepact::app
