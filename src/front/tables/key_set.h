#pragma once

#include <arrow/type_fwd.h>
#include <bitset>
#include <string>
#include <unordered_map>
#include <vector>

#include "lakepact/predicate.h"
#include "schemas/paimon/schema.h"
#include "support/columnar/arrays.h"

namespace lakepact::app {

/// Some keys of a table, as it stores them. Batches have at least the key's columns, by name. The
/// const methods are thread-safe.
class KeySet {
 public:
  KeySet() = default;
  explicit KeySet(std::vector<DataField> fields);

  /// The same keys for another table, whose `fields` have the same names and types.
  KeySet For(std::vector<DataField> fields) const;

  const std::vector<DataField>& fields() const { return fields_; }
  bool empty() const { return keys_.empty(); }
  size_t size() const { return keys_.size(); }

  /// For each of `chosen`, a text that only the rows of its key have.
  std::vector<std::string> NamesOf(const arrow::RecordBatch& rows,
                                   const columnar::Rows& chosen) const;

  /// Passes over the rows with a null in their key.
  void Add(const arrow::RecordBatch& rows, const columnar::Rows& chosen);
  void Remove(const std::string& name) { keys_.erase(name); }

  /// The rows that have one of the keys.
  columnar::Rows Find(const arrow::RecordBatch& rows) const;

  /// Passes at least those rows.
  Predicate Pruning() const;

  /// The keys as text, in one array for each column.
  std::vector<columnar::ArrayPtr> Texts() const;

 private:
  static constexpr size_t kBits = 1U << 16U;

  struct Key {
    std::vector<std::string> texts;
    std::vector<Datum> values;
  };

  std::vector<columnar::ArrayPtr> Take(const arrow::RecordBatch& rows,
                                       const columnar::Rows& chosen) const;

  std::vector<DataField> fields_;
  std::unordered_map<std::string, Key> keys_;
  /// For each column, the hashes of its values. They rule out most rows cheaply.
  std::vector<std::bitset<kBits>> maybe_;
};

}  // namespace lakepact::app
