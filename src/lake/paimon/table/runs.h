#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/table.h"

namespace lakepact::table {

/// A run, and how to recognise its commit.
struct RunRecord {
  CommittedRun committed;
  /// The snapshot's `commitUser`.
  std::string commit_user;
  /// The name of one of its data files, which can prove the commit once the snapshot has expired.
  std::string data_file;
};

/// Remembers, beyond snapshot expiry, which run ids a table has taken.
///
/// A writer stores a claim that names snapshot n before it tries to create n, and turns the claim
/// into the run's record afterwards. So whoever has seen snapshot n finds a claim or the record for
/// every run up to n, provided that it reads the claims first. Once n exists, anyone can settle the
/// claim by comparing commit users. All files are immutable.
class RunLog {
 public:
  explicit RunLog(paimon::Store store) : store_(std::move(store)) {}

  /// Sees every commit made before the call, unless it was lost (`lost_runs.h`). Throws Error with
  /// kCommitUnknown if the evidence for an interrupted attempt has expired.
  std::optional<CommittedRun> Find(const std::string& id) const;

  /// The `count` records that were written last, newest first.
  std::vector<RunRecord> Newest(size_t count) const;

  /// The runs of those records, oldest first, each with its time in milliseconds.
  std::vector<std::pair<int64_t, CommittedRun>> Recent(size_t count) const;

  /// Every run that was committed before the call, oldest first. Throws as `Find` does, and
  /// with kCorrupt or kNotFound if a record is damaged, or if a snapshot shows one to be missing.
  std::vector<RunRecord> All() const;

  /// Announces an attempt to create `claim.committed.snapshot_id`.
  void Claim(const RunRecord& claim) const;

  /// Removes the claim of an attempt that is known to have failed. Never throws Error.
  void Withdraw(const RunRecord& claim) const;

  /// Settles all the claims whose snapshots exist, while they do. Never throws Error.
  void Settle() const;

  /// The same, for whoever is about to remove those snapshots and must not if this fails.
  void SettleOrThrow() const;

 private:
  std::vector<FileInfo> NewestFiles(size_t count) const;
  std::string ClaimPath(const RunRecord& claim) const;
  std::vector<RunRecord> ReadClaims(std::string_view prefix) const;
  /// Whether the claim's snapshot is its own; nullopt if that snapshot does not exist.
  std::optional<bool> OwnsSnapshot(const RunRecord& claim) const;
  bool HoldsDataFile(const RunRecord& claim) const;
  void Seal(const RunRecord& claim) const;

  paimon::Store store_;
};

}  // namespace lakepact::table
