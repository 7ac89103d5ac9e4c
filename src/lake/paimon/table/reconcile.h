#pragma once

// Applies the written rows of each key to its stored version, one by one in their order of arrival.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <span>
#include <vector>

#include "lake/paimon/table/key_plan.h"

namespace lakepact::table {

class Reconciler {
 public:
  /// The arguments outlive it. `files` are those of the snapshot that the write starts from,
  /// but for the partitions that it replaces.
  Reconciler(const KeyPlan& plan, std::span<const paimon::ManifestEntry> files, bool overwrite)
      : plan_(plan), files_(files), overwrite_(overwrite) {}

  /// Takes the next of the written rows, which ascend by their whole key and then by position.
  /// Returns what `KeyChange::Add` is to get: for each key at most one row, which has the stored
  /// values that its input lacks, and a tombstone if the key leaves its partition. In a replay the
  /// rows have their final numbers. Throws Error with kChangeOrder.
  arrow::RecordBatchVector Next(arrow::RecordBatchVector chunk);
  /// The same for the last chunk. `Next` holds each back, since its last key may go on in the next.
  arrow::RecordBatchVector Finish();

  /// The replayed rows that lost to a stored version.
  int64_t rows_superseded() const { return rows_superseded_; }

 private:
  arrow::RecordBatchVector Settle(const BatchPtr& rows);

  const KeyPlan& plan_;
  std::span<const paimon::ManifestEntry> files_;
  bool overwrite_;
  BatchPtr held_;
  int64_t rows_superseded_ = 0;
};

}  // namespace lakepact::table
