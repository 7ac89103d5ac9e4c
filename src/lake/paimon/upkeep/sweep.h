#pragma once

// Deletes what nothing needs. A root's files are noted in the table's folder before the root goes,
// and deleted after it. So no reader meets a snapshot with files missing, and any later sweep
// finishes one that was interrupted.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lake/paimon/upkeep/references.h"

namespace lakepact::upkeep {

/// Notes the files of `roots`, which the caller goes on to delete or replace.
void Release(const paimon::Store& store, const paimon::TableSchema& schema,
             std::span<const Root> roots);

/// Removes the snapshots below `first_kept` from both formats, then every released file that no
/// snapshot, tag, branch or Iceberg view needs. Returns the ids of the snapshots. The caller sees
/// to writers, consumers and a view that is behind.
std::vector<int64_t> RemoveHistory(const paimon::Store& store, const paimon::TableSchema& schema,
                                   int64_t first_kept);

/// The data files, manifests, indexes and temporary files that no snapshot, tag or branch refers
/// to. Running writers and the Iceberg view may need them.
std::vector<FileInfo> ListUnreferenced(const paimon::Store& store,
                                       const paimon::TableSchema& schema);

/// Removes the folders of partitions that have no file, since their names are values too.
void RemoveEmptyPartitions(const paimon::Store& store);

}  // namespace lakepact::upkeep
