#pragma once

// A commit that brings a new key to a dynamic bucket writes the bucket's whole hash index again, so
// the indexes of a table's history soon outweigh its rows. But an index may hold more hashes than
// its bucket has keys, so a later one serves an earlier snapshot just as well, in Java Paimon too.

#include <cstdint>

#include "lake/paimon/store.h"

namespace lakepact::paimon {

/// For the writer of `snapshot_id`. After every 32nd snapshot of a table that expires its own
/// history, it makes 32 earlier snapshots name the same index files, and deletes those that they no
/// longer name. Safe to interrupt. Throws as `Store` does.
void ShareHashFiles(const Store& store, const TableSchema& schema, int64_t snapshot_id);

}  // namespace lakepact::paimon
