#pragma once

// The keys that a purge erases from one table, and how the tables that share rows with it find
// theirs: its sources, its copies and its original.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "front/tables/key_set.h"
#include "lake/paimon/store.h"
#include "schemas/table/masks.h"

namespace lakepact::app {

class RealCondition;

struct ErasedKeys {
  std::string table;
  std::shared_ptr<const KeySet> keys;
  /// As `MasksOfKey` gives them there.
  std::vector<table::StoredMask> masks;
  /// For a copy that has had runs which `table` lacks: the last snapshot that they share.
  std::optional<int64_t> behind_since;
};

/// The columns of `schema` that have the names and the types of `key`; empty unless all are there.
std::vector<DataField> SameColumns(const paimon::TableSchema& schema,
                                   const std::vector<DataField>& key);

/// The mask that the values of each column may have been through, even if it has been taken off
/// since. Its strategy is empty if there is none.
std::vector<table::StoredMask> MasksOfKey(const paimon::Store& store,
                                          const paimon::TableSchema& schema,
                                          const std::vector<DataField>& key);

/// The keys that the table must lose with its `copy`. If that is behind, a key stays whose newest
/// row came later and does not meet the `condition`, which is null if the table lacks its columns.
/// Throws Error with kPurgeIncomplete if the keys cannot be found, or such a row cannot be tested.
KeySet FitKeysOfCopy(const paimon::Store& store, const paimon::TableSchema& schema,
                     const RealCondition* condition, const ErasedKeys& copy);

/// Finds the keys of a table that loads from this one, which may have hashed them.
class KeysOfReader {
 public:
  /// The table has the `SameColumns`. Throws Error with kMaskKey without the reader's salt, if that
  /// is needed, and with kPurgeIncomplete if the two have hashed a column under different salts.
  KeysOfReader(const paimon::Store& store, const paimon::TableSchema& schema,
               const ErasedKeys& reader);

  /// Thread-safe. As `KeySet::Find`.
  columnar::Rows Find(const arrow::RecordBatch& rows) const;

 private:
  std::shared_ptr<const KeySet> keys_;
  /// The columns that the reader has hashed, and that may hold real values here.
  std::vector<std::string> hashed_;
  std::string salt_;
};

}  // namespace lakepact::app
