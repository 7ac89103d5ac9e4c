#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lake/paimon/index.h"
#include "lake/paimon/store.h"
#include "lakepact/datum.h"
#include "lakepact/diagnostic.h"
#include "schemas/table/partitions.h"

namespace lakepact::codes {
/// Another writer changed the files or the schema that a commit was based on. Nothing was
/// committed.
inline constexpr Code kStaleCommit{"stale-commit"};
}  // namespace lakepact::codes

namespace lakepact::paimon {

/// The live files of the partitions that match one of `patterns`. Skips manifests by their bounds.
std::vector<ManifestEntry> LiveEntriesIn(const Store& store,
                                         std::vector<ManifestFileMeta> manifests,
                                         const std::vector<PartitionPattern>& patterns,
                                         std::span<const DataType> types);

/// Which commits after `CommitRequest::base` make a request stale. Each includes those above it.
enum class Isolation {
  /// Those that removed one of its `deleted` files. `base` is not used.
  kNone,
  /// Those that added files above level 0 to a bucket where it does so too. For compactions.
  kFiles,
  /// Those that changed the rows or the index of a partition that it changes.
  kPartitions,
  /// Those that changed any rows.
  kTable,
};

struct CommitRequest {
  /// New files, which are durable already. None has the identity of a file that was ever deleted.
  std::vector<ManifestEntry> added;
  /// Live files to remove, of any `kind`. A change of level is a deletion and an addition.
  std::vector<ManifestEntry> deleted;
  /// By default an overwrite if `replaced` or `deleted` is given, and otherwise an append.
  std::optional<CommitKind> kind;
  /// New index files. Each replaces those of its partition, bucket and type.
  std::vector<IndexEntry> index_added;
  /// Drops all of the table's index entries before `index_added` is applied.
  bool replaces_index = false;
  /// Makes the new snapshot's manifests name live files alone, and drops its statistics, so that it
  /// keeps no bound of a file that was deleted before.
  bool forgets_deleted = false;
  /// The snapshot that the change was made from; nullopt if the table had none.
  std::optional<Snapshot> base;
  Isolation isolation = Isolation::kNone;
  /// Makes this an overwrite, which deletes the live files and the index entries that match any
  /// of the patterns.
  std::optional<std::vector<PartitionPattern>> replaced;
  /// Stores the schema just before the snapshot, unless a racing writer stored an equal one.
  bool creates_table = false;
  /// Replaces the table's `commit.timeout`.
  std::optional<int64_t> timeout_millis;
  /// Must be unique to this commit, since that is how a lost reply is resolved. Made up if empty.
  std::string user;
  std::map<std::string, std::string> properties;
  /// The caller keeps a record from which a lost commit shows, so no receipt is needed.
  bool is_recorded = false;
  /// Called in each attempt, once its parent is read and before snapshot `id` is created. False
  /// withdraws the commit. Whatever it learns of snapshots below `id` still holds if that attempt
  /// succeeds.
  std::function<bool(int64_t id)> before_attempt;
};

/// The writers' deadline, `commit.timeout`.
int64_t TimeoutMillis(const Options& options);

/// Throws Error with kUnsupported, naming the feature, if files cannot be added to this table, and
/// with kInvalidArgument for a bad option that `Commit` would use.
void CheckWritable(const TableSchema& schema);

/// Writes the first schema of a table, or returns false if a table is there.
[[nodiscard]] bool CreateTable(const Store& store, const TableSchema& schema);

/// Stores `schema` if it follows the table's newest and no other writer does so first. Returns the
/// table's newest schema.
std::optional<TableSchema> StoreIfNext(const Store& store, const TableSchema& schema);

/// Adds one snapshot, atomically and durably, and retries a lost race until `commit.timeout`.
/// `schema` is the one that the files were written under, which is stored first if it is the
/// table's next. Returns nullopt if the request withdrew.
/// Throws Error with kCommitUnknown if the snapshot may exist; after any other Error it does not,
/// and the data files are the caller's to remove. One such Error is kStaleCommit: see
/// `RedoIfStale`. Another is kCommitOverwritten: see receipts.h.
std::optional<Snapshot> Commit(const Store& store, const TableSchema& schema,
                               const CommitRequest& request);

/// Calls `attempt`, which reads the newest snapshot, makes a change and commits it, again whenever
/// it throws Error with kStaleCommit. Throws Error with kConflict after `timeout_millis`, which is
/// the table's `commit.timeout` by default.
void RedoIfStale(const TableSchema& schema, const std::function<void()>& attempt,
                 std::optional<int64_t> timeout_millis = std::nullopt);

}  // namespace lakepact::paimon
