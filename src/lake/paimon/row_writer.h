#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lakepact/datum.h"
#include "schemas/table/types.h"

namespace lakepact::paimon {

/// Builds binary rows field by field, without the field count that `SerializeRow` puts first.
class RowWriter {
 public:
  explicit RowWriter(size_t fields);

  void Add(const Datum& value, const DataType& type);
  /// Text or bytes that are not null.
  void AddBytes(std::string_view bytes);

  const std::string& row() const { return row_; }
  /// Starts the next row in the same memory.
  void Reset();

 private:
  template <typename T>
  void SetSlot(T value);
  /// Appends `bytes` in `room` bytes. The slot holds their offset, and `low` below it.
  void AddVariable(std::string_view bytes, size_t room, uint64_t low);
  void AddNull(const DataType& type);
  void AddString(std::string_view bytes);
  void AddDecimal(Int128 value, const DataType& type);
  void AddTimestamp(int64_t ticks, const DataType& type);
  void AddValue(const Datum& value, const DataType& type);

  size_t header_size_;
  size_t fixed_size_;
  std::string row_;
  size_t field_ = 0;
};

}  // namespace lakepact::paimon
