#pragma once

// Compaction of key tables and append tables. It commits one COMPACT snapshot, which changes no
// row that a reader sees, and leaves publishing to the caller.
//
// It needs no count of superseded rows from anyone: manifests bound that count, and only a bucket
// whose bound is high has its keys read.

#include <cstdint>
#include <optional>
#include <string_view>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// The rows are committed, but the compaction that was due after them failed.
inline constexpr Code kCompactionFailed{"compaction-failed"};
}  // namespace lakepact::codes

namespace lakepact::lsm {

struct CompactResult {
  /// Nullopt if there was nothing to do.
  std::optional<int64_t> snapshot_id;
  int64_t files_removed = 0;
  int64_t files_written = 0;
  /// Files that changed level without being rewritten.
  int64_t files_moved = 0;
  /// Superseded rows and retractions that are gone.
  int64_t rows_dropped = 0;
};

/// Compacts what is due in every bucket, in spite of `write-only`; if `full`, leaves each bucket as
/// one run at the top level, or an append table without small files. Starts again after a lost
/// race. Throws Error with kNotFound, kUnsupported, kConflict, kIo or kCommitUnknown.
CompactResult Compact(const paimon::Store& store, bool full);

/// Compacts what has become due through the commit `snapshot_id`, unless the table is `write-only`.
/// Never throws: a failure is a warning in `findings`, and a lost race is left to the next commit.
CompactResult CompactAfterCommit(const paimon::Store& store, int64_t snapshot_id,
                                 Diagnostics& findings);

/// Whether compaction acts on the table option `key`.
bool IsCompactionOption(std::string_view key);

/// Throws Error with kInvalidArgument for a bad value of such an option.
void CheckCompactionOptions(const paimon::Options& options);

}  // namespace lakepact::lsm
