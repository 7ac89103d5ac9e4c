#pragma once

// An overwrite that rebuilds a partition from earlier files must know whether `table delete` has
// changed that partition since. The commit log names no partition, so expiry notes 16 bits of each
// one's digest in `lakepact/deletions`. That tells partitions apart, and is too short to name one.

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "lake/paimon/store.h"

namespace lakepact::upkeep {

/// For whoever is about to expire `snapshot`. Does nothing unless it is such a delete.
void NoteDeletedPartitions(const paimon::Store& store, const paimon::TableSchema& schema,
                           const paimon::Snapshot& snapshot);

/// The starts of the digests of the serialized partitions, or nullopt if there is no note.
std::optional<std::set<std::string>> FindDeletedPartitions(const paimon::Store& store,
                                                           int64_t snapshot_id);

}  // namespace lakepact::upkeep
