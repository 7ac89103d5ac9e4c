#pragma once

#include <cstdint>
#include <functional>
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
  /// About when it committed. A record's own file does not hold it, so `ReadRecord` leaves it 0.
  int64_t time_ms = 0;
};

/// Remembers, beyond snapshot expiry, which run ids a table has taken.
///
/// A writer stores a claim that names snapshot n before it tries to create n, and turns the claim
/// into the run's record afterwards. So whoever has seen snapshot n finds a claim or the record for
/// every run up to n, provided that it reads the claims first. Once n exists, anyone can settle the
/// claim by comparing commit users. Once n has expired, the record may be packed (packed_runs.h).
class RunLog {
 public:
  explicit RunLog(paimon::Store store) : store_(std::move(store)) {}

  /// Sees every commit made before the call, unless it was lost (`lost_runs.h`). Throws Error with
  /// kCommitUnknown if the evidence for an interrupted attempt has expired.
  std::optional<CommittedRun> Find(const std::string& id) const;

  /// The `count` records whose files were written last, newest first.
  std::vector<RunRecord> Newest(size_t count) const;

  /// The last `count` runs that had an id, newest first. A rollback is no run. The cost does not
  /// grow with the number of those before.
  std::vector<RunRecord> Latest(size_t count) const;

  enum class Notes { kKeep, kLeaveOut };

  /// Every run that was committed before the call, oldest first. Throws as `Find` does, and
  /// with kCorrupt or kNotFound if a record is damaged, or if a snapshot shows one to be missing.
  std::vector<RunRecord> All(Notes notes = Notes::kKeep) const;

  /// The runs that had an id, about oldest first, in pages that stay compressed until they are
  /// called. Calling one reads no file.
  std::vector<std::function<std::vector<RunRecord>()>> Pages() const;

  /// The records that are not damaged, and the claims, whose runs may have committed.
  std::vector<RunRecord> Sound() const;

  bool HasRecords() const;

  /// Announces an attempt to create `claim.committed.snapshot_id`.
  void Claim(const RunRecord& claim) const;

  /// Removes the claim of an attempt that is known to have failed. Never throws Error.
  void Withdraw(const RunRecord& claim) const;

  /// Settles all the claims whose snapshots exist, while they do. Never throws Error.
  void Settle() const;

  /// The same, for whoever is about to remove those snapshots and must not if this fails.
  void SettleOrThrow() const;

 private:
  /// Whether a claim that turns out to have committed is made a record. Reports write nothing.
  enum class Claims { kSeal, kLeave };

  std::optional<CommittedRun> Find(const std::string& id, Claims claims) const;
  std::optional<RunRecord> FindPacked(const std::string& id) const;
  /// The records in files of their own, and the claims of committed runs that have none yet.
  std::vector<RunRecord> Unpacked(Claims claims) const;
  std::string ClaimPath(const RunRecord& claim) const;
  std::vector<RunRecord> ReadClaims(std::string_view prefix) const;
  /// Whether the claim's snapshot is its own; nullopt if that snapshot does not exist.
  std::optional<bool> OwnsSnapshot(const RunRecord& claim) const;
  bool HoldsDataFile(const RunRecord& claim) const;
  void Seal(const RunRecord& claim) const;

  paimon::Store store_;
};

}  // namespace lakepact::table
