#pragma once

// The order of a key's changes where no column gives it.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "lake/paimon/table/key_plan.h"
#include "lake/paimon/table/stored_versions.h"

namespace lakepact::table {

/// The overtaker of `arrival` whose rows have this sequence number, or null.
const Arrival::Overtaker* FindOvertaker(const Arrival& arrival, int64_t number);

/// An overtaker without a name is a rival: rows of the same delivery, in this run or an earlier
/// one, of which nothing tells whether they are newer.
inline bool IsRival(const Arrival::Overtaker& overtaker) { return overtaker.name.empty(); }

/// Checks that no row of one key meets a rival, and that the names and times of their files agree
/// about their order.
class FileOrderCheck {
 public:
  /// Takes the sequence number of the key's stored version, or 0.
  explicit FileOrderCheck(int64_t stored_number) : stored_number_(stored_number) {}

  /// Takes the arrival of the key's next row, which outlives it. Throws Error with kChangeOrder.
  void Next(const Arrival& arrival);

 private:
  int64_t stored_number_;
  const Arrival* previous_ = nullptr;
  const Arrival* newest_ = nullptr;
};

class ArrivalOrder {
 public:
  /// The arguments outlive it. `stored` was found for the written `rows`.
  ArrivalOrder(const KeyPlan& plan, const arrow::RecordBatch& rows, const StoredVersions& stored);

  /// For a row that comes after `earlier` in the write. Only in a replay can it be the older.
  bool IsAfter(int32_t row, int32_t earlier) const;

  /// Whether `row` arrived after the stored version of its key, whose first row is `first`. A
  /// replayed row may not have, and a file counts as earlier than its overtakers.
  bool IsAfterStored(int32_t row, int32_t first);

  /// Throws Error with kChangeOrder if the names and the times of the files that hold these rows of
  /// one key disagree, among themselves or with the file of the stored version, which may be kNone.
  void RequireOrdered(int32_t begin, int32_t end, int32_t stored) const;

 private:
  bool IsUnchangedSince(int64_t snapshot_id, int32_t first);

  const KeyPlan& plan_;
  const arrow::RecordBatch& rows_;
  std::span<const int64_t> positions_;
  const StoredVersions& stored_;
  /// By snapshot id; nullopt for one that has expired.
  std::map<int64_t, std::optional<StoredVersions>> past_;
};

}  // namespace lakepact::table
