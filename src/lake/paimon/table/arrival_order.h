#pragma once

// The order of a key's changes where no column gives it.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "lake/paimon/table/key_plan.h"
#include "lake/paimon/table/stored_versions.h"
#include "lake/rows/file_order.h"

namespace lakepact::table {

class ArrivalOrder {
 public:
  /// The arguments outlive it. `stored` was found for the written `rows`.
  ArrivalOrder(const KeyPlan& plan, const arrow::RecordBatch& rows, const StoredVersions& stored);

  /// For a row that comes after `earlier` in the write. Only in a replay can it be the older.
  bool IsAfter(int32_t row, int32_t earlier) const;

  /// Whether `row` arrived after the stored version of its key. `first` is the key's first written
  /// row. The answer can be no for a replayed row, or if the stored version came from an overtaker
  /// of the row's file.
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
