#pragma once

// The rows of a key table that were written after some snapshot. Compaction keeps each row's
// sequence number, so they can be told from the older rows that share their files.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/data/data_files.h"

namespace lakepact::table {

struct RowsOfFile {
  paimon::ManifestEntry entry;
  /// Null for all of its live rows.
  std::shared_ptr<const datafile::RowPositions> only;
};

struct KeyChanges {
  /// False after an overwrite or a rollback, or if the history has a gap. The files are then empty.
  bool known = false;
  /// If a rollback undid changes from before that snapshot, the snapshot that it restored.
  std::optional<int64_t> rolled_back_to;
  /// Live rows.
  std::vector<RowsOfFile> upserts;
  /// Rows that delete their keys, unless the key has a live row in one of `rivals`.
  std::vector<RowsOfFile> deletes;
  std::vector<paimon::ManifestEntry> rivals;
  /// A compaction may have dropped some deletes, or a purge has erased some.
  bool dropped_deletes = false;
  bool purged_deletes = false;
};

KeyChanges FindKeyChanges(const paimon::DataFiles& data, const paimon::Snapshot& snapshot,
                          int64_t since);

/// The live rows that were in the file at `path`, which is no longer live. While that file is
/// stored they are read from it. Later they are read from where they are now, together with the
/// other rows in its range of sequence numbers. Nullopt if the history does not know the file.
/// If `path` is only a name, every folder is searched.
std::optional<std::vector<RowsOfFile>> FindSurvivors(const paimon::DataFiles& data,
                                                     const paimon::Snapshot& snapshot,
                                                     const std::string& path, int64_t seen_at);

/// The sequence numbers of these rows of a file, by their positions.
std::map<int64_t, int64_t> ReadSequenceNumbers(const paimon::DataFiles& data,
                                               const paimon::ManifestEntry& entry,
                                               const datafile::RowPositions& positions);

/// The live rows that have one of these sequence numbers. Rows of one commit may share a number.
std::vector<RowsOfFile> FindRowsNumbered(const paimon::DataFiles& data,
                                         const paimon::Snapshot& snapshot,
                                         const std::vector<int64_t>& sequence_numbers);

}  // namespace lakepact::table
