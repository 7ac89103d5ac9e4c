#pragma once

// Deletes what nothing needs. A root's files are noted in the table's folder before the root goes,
// and deleted after it. So no reader meets a snapshot with files missing, and any later sweep
// finishes one that was interrupted.

#include <cstdint>
#include <functional>
#include <set>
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
/// to writers, consumers and a view that is behind. The `spared` data files, which are named as by
/// `paimon::FirstName`, stay until a sweep no longer spares them.
std::vector<int64_t> RemoveHistory(const paimon::Store& store, const paimon::TableSchema& schema,
                                   int64_t first_kept, const std::set<std::string>& spared = {});

/// The same for the table's oldest snapshots, which are all of `history` but its last. It does not
/// read the snapshots in between, unless a tag has been deleted, and it leaves the views' old
/// versions to their running readers. Call `table::PackHistory` afterwards.
std::vector<int64_t> RemoveOldest(const paimon::Store& store, const paimon::TableSchema& schema,
                                  std::span<const Root> history,
                                  const std::set<std::string>& spared);

/// Deletes up to `limit` of the `KeptRoots` that are due, and returns their ids. Their files go
/// with the next sweep.
std::vector<int64_t> RemoveKeptSnapshots(const paimon::Store& store,
                                         const paimon::TableSchema& schema, int64_t limit,
                                         const std::function<bool(const Root&)>& is_due);

/// Deletes the files that nothing needs and that are this old, though never younger than the
/// writers' deadline. Returns their number. It lists the whole table.
int64_t RemoveOrphans(const paimon::Store& store, const paimon::TableSchema& schema,
                      int64_t age_millis, const std::set<std::string>& spared);

/// The data files, manifests, indexes and temporary files that no snapshot, tag or branch refers
/// to. Running writers and the Iceberg view may need them.
std::vector<FileInfo> ListUnreferenced(const paimon::Store& store,
                                       const paimon::TableSchema& schema);

/// Removes the folders of partitions that have no file, since their names are values too.
void RemoveEmptyPartitions(const paimon::Store& store);

}  // namespace lakepact::upkeep
