#pragma once

// Compares keys and row versions as Java does: numbers by value, with -0.0 equal to 0.0, and text
// and bytes as unsigned bytes. NaN, which Java leaves unordered, is above every number.

#include <arrow/type_fwd.h>
#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "lake/rows/row_order.h"

namespace lakepact::lsm {

/// Some columns of a batch as one comparable value per row. Cheap to copy, and keeps alive what it
/// points to. Two of them compare only if their columns have the same types.
class Keys {
 public:
  Keys() = default;
  /// The columns are primitive and may be dictionary-encoded. Throws Error with kInvalidArgument if
  /// one holds null.
  Keys(const arrow::RecordBatch& batch, std::span<const int> columns);

  int64_t size() const { return size_; }

  /// Non-null if there are rows and the key is one value of at most 64 bits: then it orders as
  /// these do. Otherwise it orders as `bytes` do.
  const int64_t* integers() const { return integers_; }
  std::string_view bytes(int64_t row) const {
    return {data_ + offsets_[row], data_ + offsets_[row + 1]};
  }

  std::strong_ordering Compare(int64_t row, const Keys& other, int64_t other_row) const {
    if (integers_ != nullptr) return integers_[row] <=> other.integers_[other_row];
    return bytes(row) <=> other.bytes(other_row);
  }

  /// For ascending keys: the first row at or after `from` that is not below the other key, or else
  /// `size()`. It gallops, so the cost is the logarithm of the distance.
  int64_t Seek(int64_t from, const Keys& other, int64_t other_row) const;

 private:
  friend class Versions;

  /// A null row gets an arbitrary value.
  explicit Keys(const std::shared_ptr<arrow::Array>& column);
  void Join(std::span<const Keys> parts);

  int64_t size_ = 0;
  const int64_t* integers_ = nullptr;
  const int32_t* offsets_ = nullptr;
  const char* data_ = nullptr;
  std::shared_ptr<const void> owner_;
};

/// Orders the rows that share a key: the greater one is the newer.
class Versions {
 public:
  Versions() = default;
  Versions(const arrow::RecordBatch& batch, const RowOrder& order);

  std::strong_ordering Compare(int64_t row, const Versions& other, int64_t other_row) const;

 private:
  struct Part {
    Keys values;
    /// Set if the column holds null.
    std::shared_ptr<arrow::Array> with_nulls;
    bool descending = false;
  };
  std::vector<Part> parts_;
};

}  // namespace lakepact::lsm
