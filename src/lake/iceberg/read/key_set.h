#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/columnar/arrays.h"

namespace lakepact::iceberg {

/// The keys of equality deletes: rows of primitive columns, in which null equals null and NaN
/// equals NaN. Its const methods are thread-safe.
class KeySet {
 public:
  KeySet() = default;
  KeySet(const KeySet&) = delete;
  KeySet& operator=(const KeySet&) = delete;

  /// Adds each row. There is at least one column, and the types never change.
  void Add(std::span<const columnar::ArrayPtr> columns);
  /// Adds the keys of `other` without copying them.
  void Add(std::shared_ptr<const KeySet> other);

  /// The rows that are in the set.
  columnar::Rows Find(std::span<const columnar::ArrayPtr> columns) const;

  size_t size() const { return size_; }
  int64_t memory_bytes() const;

 private:
  struct Slot {
    size_t hash = 0;
    /// Empty in a free slot.
    std::string_view key;
  };

  void Reserve(size_t more);
  void Insert(const Slot& entry);
  /// The slot that holds the key, or the free one where it would go.
  size_t Place(const Slot& entry) const;

  /// Open addressing over a power of two, at most half full.
  std::vector<Slot> slots_ = std::vector<Slot>(1);
  size_t size_ = 0;
  /// What the slots point into.
  std::deque<std::string> bytes_;
  std::vector<std::shared_ptr<const KeySet>> others_;
};

}  // namespace lakepact::iceberg
