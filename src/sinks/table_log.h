#pragma once

// What the choice of a run's rows asks about the commits of its target, if that is a table.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lakepact/datum.h"
#include "schemas/table/masks.h"
#include "schemas/table/schema.h"

namespace lakepact::sink {

/// Some partitions, each as its values. A table without partition columns has one partition, with
/// no values.
using PartitionList = std::vector<std::vector<Datum>>;

/// A commit that deleted or purged rows, other than a run.
struct Deletion {
  int64_t commit = 0;
  /// Those that it changed. Nullopt once it has expired.
  std::optional<PartitionList> partitions;
  /// Then, the starts of their `DigestPartition`. Nullopt if nothing tells any longer.
  std::optional<std::set<std::string>> digest_starts;
};

struct NewestCommit {
  /// Both are 0 if there is none.
  int64_t commit = 0;
  int64_t time_ms = 0;
};

struct PartitionChanges {
  bool is_overwrite = false;
  /// Where the commit added rows, and where it removed files.
  PartitionList written;
  PartitionList removed;
};

/// Not thread-safe. It takes no lock and writes nothing. Only `schema` and `held_masks` need the
/// table to exist.
class TableLog {
 public:
  virtual ~TableLog() = default;

  virtual table::Schema schema() const = 0;
  /// The masks that the stored values have been through.
  virtual table::StoredMasks held_masks() const = 0;
  /// Those that hold files now.
  virtual PartitionList Partitions() const = 0;

  /// The oldest commit that has not expired, or 0.
  virtual int64_t OldestCommit() const = 0;
  virtual NewestCommit Newest() const = 0;
  /// Nullopt if that commit has expired.
  virtual std::optional<PartitionChanges> ChangesOf(int64_t commit) const = 0;
  /// Those after `first` and up to `last` that no rollback has undone, newest first.
  virtual std::vector<Deletion> Deletions(int64_t first, int64_t last) const = 0;
  /// Whether runs brought all of its rows, as far back as it can tell.
  virtual bool HasOnlyRowsOfRuns() const = 0;

  /// For a table with a key: an `Arrival::first` for rows that arrive now. It is at least `least`,
  /// and above the numbers of all stored rows.
  virtual int64_t NextArrival(int64_t least) const = 0;
};

}  // namespace lakepact::sink
