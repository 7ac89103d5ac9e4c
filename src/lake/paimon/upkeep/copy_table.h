#pragma once

// Fills a new table from one snapshot of another.
//
// The copy goes on with the original's snapshot ids, as if all the earlier snapshots had expired.
// So the ids in its run records, in its purge ledger and in the records of the tables that load
// from it keep their meaning.

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/append_origins.h"
#include "lake/paimon/table/runs.h"

namespace lakepact::upkeep {

/// A table at one moment.
struct CopySource {
  /// Throws Error with kUnsupported for a table that lakepact cannot write, and with kConflict if
  /// it is on hold or is being masked.
  static CopySource Of(const paimon::Store& store);

  paimon::Store store;
  std::optional<paimon::Snapshot> snapshot;
  paimon::TableSchema schema;
};

struct CopyOptions {
  /// Writes the rows anew, as another key, other partitions or other buckets need.
  bool rewrites = false;
  /// Of the rows that share a key, only the newest is kept.
  bool deduplicate = false;
  int64_t memory_limit = 0;
  const std::atomic<bool>* cancelled = nullptr;
  /// May move the rows of an append table to the place of their first delivery.
  std::function<void(std::vector<table::Origin>&)> sort_origins;
  /// May edit a run before the copy records it.
  std::function<void(table::CommittedRun&)> edit_run;
};

struct CopiedRows {
  /// Those that a reader of the copy sees.
  int64_t rows = 0;
  /// Those that a newer row with the same key has displaced.
  int64_t repeated = 0;
  /// Those that have null in the key.
  int64_t without_key = 0;

  bool fit(const CopyOptions& options) const {
    return without_key == 0 && (repeated == 0 || options.deduplicate);
  }
};

/// The sequence number of the rows that an append table took with this commit, once they are in a
/// key table. It leaves room for the largest `Arrival::span`.
constexpr int64_t ArrivalOfCommit(int64_t commit) { return commit << 33; }

/// `to` has nothing but a hold. `schema` is the one that it is to have, with the id of that hold.
/// Unless the rows `fit`, `to` gets no snapshot. Throws Error with kNotFound if an expiry or a
/// purge removes a file of the source meanwhile.
CopiedRows CopyInto(const CopySource& source, const paimon::Store& to,
                    const paimon::TableSchema& schema, const CopyOptions& options);

}  // namespace lakepact::upkeep
