#pragma once

// Which files each commit removed and added. Expiry copies that from the snapshots into
// `lakepact/commits`, so whoever loads from the table can follow its rows however far behind it is.
// Those files later move into the archive `lakepact/packed-commits`. The copies hold no data value,
// not even a partition's.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lake/journal/archive.h"
#include "lake/paimon/store.h"

namespace lakepact::table {

/// The property of the snapshot with which `table copy` begins a table whose rows it wrote anew.
/// It holds the `CommitIdentity` of the original's snapshot.
inline constexpr const char* kCopyProperty = "lakepact.copy-of";

struct LoggedFile {
  std::string name;
  int64_t rows = 0;
  int64_t min_sequence = 0;
  int64_t max_sequence = 0;
  /// In a key table, it may hold rows that delete their keys.
  bool has_deletes = false;
  /// Nullopt once the commit's snapshot has expired.
  std::optional<paimon::ManifestEntry> entry;
};

/// What a commit did to one bucket of one partition.
struct BucketChange {
  std::vector<LoggedFile> removed;
  std::vector<LoggedFile> added;
};

struct LoggedCommit {
  int64_t id = 0;
  /// As `paimon::CommitIdentity` gives it.
  std::string identity;
  int64_t time_millis = 0;
  paimon::CommitKind kind = paimon::CommitKind::kAppend;
  /// lakepact made it, and not another engine.
  bool is_ours = false;
  /// A run made it, so the rows of its files are new.
  bool is_run = false;
  /// It has `kCopyProperty`. Its files hold the rows of the commit before, which are in no other.
  bool is_copy = false;
  /// For a rollback, the snapshot that it restored; otherwise 0.
  int64_t restored = 0;
  /// For the purge of a key table: `deletes` if it erased a delete, or else `rows`.
  std::string purged;
  /// The value of `kRowNoteProperty`, or empty.
  std::string note;
  std::vector<BucketChange> buckets;
};

Archive ArchiveOfCommits(const paimon::Store& store);

/// Not thread-safe. Throws as `paimon::Store` does.
class CommitLog {
 public:
  explicit CommitLog(paimon::Store store) : store_(std::move(store)) {}

  const paimon::Store& store() const { return store_; }

  /// Nullopt if it is yet to come, or if an expiry that kept no copy has removed it.
  std::optional<LoggedCommit> Find(int64_t id);

  /// For whoever is about to remove `snapshots`, which are oldest first. Durable on return.
  void Archive(std::span<const paimon::Snapshot> snapshots) const { ArchiveIn(store_, snapshots); }

  /// The same, into the archive of a copy of the table.
  void ArchiveIn(const paimon::Store& table, std::span<const paimon::Snapshot> snapshots) const;

  /// Copies what expiries have archived into a copy of the table.
  void CopyArchivedTo(const paimon::Store& table) const;

  /// Packs the files of `lakepact/commits`, if enough have gathered. Returns how many that removes.
  int64_t PackFiles(bool dry_run) const;

 private:
  std::optional<LoggedCommit> FindArchived(int64_t id);
  bool LoadFileOf(int64_t id);

  paimon::Store store_;
  /// Of the files in `lakepact/commits`, as they were last listed.
  std::vector<std::string> names_;
  /// The commits of the files that were read last.
  std::map<int64_t, LoggedCommit> loaded_;
};

}  // namespace lakepact::table
