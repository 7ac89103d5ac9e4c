#pragma once

#include <atomic>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "front/tables/key_set.h"
#include "front/tables/real_condition.h"
#include "lake/purges/ledger.h"

namespace lakepact::app {

/// Gathers the entry of the purge ledger for the rows that a purge finds.
///
/// A fingerprint would let anyone confirm a guess of a value. So it is taken under the salt or the
/// key of the environment, and without either only of short numbers that are no personal data.
class ErasedRows {
 public:
  /// `condition` is on `schema`, and both outlive this.
  ErasedRows(const paimon::TableSchema& schema, const RealCondition& condition);

  /// The condition's, and those that the fingerprints are taken of.
  std::vector<int> ColumnsToRead() const;

  /// Thread-safe. The verdict's rows have those columns.
  void Add(const RealCondition::Verdict& verdict, bool erases_untested);

  /// Adds the entry if a row was found and a run has loaded the table.
  void Store(const paimon::Store& store, std::vector<std::string> purged_with);

  /// Adds an entry for keys that are gone as a whole, unless the other entry has them.
  void StoreKeys(const paimon::Store& store, const KeySet& keys,
                 const std::vector<std::string>& purged_with) const;

 private:
  std::vector<columnar::ArrayPtr> ValuesOf(const arrow::RecordBatch& rows,
                                           const columnar::Rows& chosen) const;
  bool CoversOtherRows(const paimon::Store& store) const;

  const paimon::TableSchema& schema_;
  const RealCondition& condition_;
  std::vector<int> columns_;
  std::string secret_;
  std::optional<table::Secret> secret_kind_;
  table::PurgeEntry entry_;
  std::mutex mutex_;
  bool has_rows_ = false;
  bool could_be_guessed_ = false;
  std::atomic<bool> has_keyed_rows_ = false;
  std::set<uint64_t> fingerprints_;
};

}  // namespace lakepact::app
