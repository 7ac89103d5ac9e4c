#pragma once

// Finds the rows of an array whose value meets a condition. Nulls never do.

#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/type.h>
#include <cstring>
#include <string_view>

#include "lakepact/datum.h"
#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// `condition` takes a row number.
template <typename Condition>
Rows SelectRows(const arrow::Array& array, Condition condition) {
  Rows rows;
  const auto length = static_cast<int32_t>(array.length());
  const uint8_t* const validity = array.null_count() > 0 ? array.null_bitmap_data() : nullptr;
  const int64_t offset = array.offset();
  for (int32_t i = 0; i < length; ++i) {
    if (validity != nullptr && !arrow::bit_util::GetBit(validity, offset + i)) continue;
    if (condition(i)) [[unlikely]] {
      rows.push_back(i);
    }
  }
  return rows;
}

/// For an array whose values are stored as `T`.
template <typename T, typename Condition>
Rows SelectValues(const arrow::Array& array, Condition condition) {
  const char* const values = array.data()->GetValues<char>(1, array.offset() * sizeof(T));
  return SelectRows(array, [&](int32_t i) {
    T value;  // Copied, since a decimal's buffer need not be aligned for 128 bits.
    std::memcpy(&value, values + i * sizeof(T), sizeof(T));
    return condition(value);
  });
}

/// For 32- and 64-bit integers, dates, timestamps and the unscaled values of decimals.
template <typename Condition>
Rows SelectIntegers(const arrow::Array& array, Condition condition) {
  switch (array.type()->byte_width()) {
    case 4:
      return SelectValues<int32_t>(array, condition);
    case 8:
      return SelectValues<int64_t>(array, condition);
    default:
      return SelectValues<Int128>(array, condition);
  }
}

/// The bytes of each value of a plain array of text, bytes or a fixed-width type.
class ValueBytes {
 public:
  explicit ValueBytes(const arrow::Array& array) : width_(array.type()->byte_width()) {
    if (array.type_id() == arrow::Type::BOOL) {
      booleans_ = static_cast<const arrow::BooleanArray*>(&array);
    } else if (width_ > 0) {
      data_ = array.data()->GetValues<char>(1, array.offset() * width_);
    } else {
      offsets_ = array.data()->GetValues<int32_t>(1);
      data_ = array.data()->GetValues<char>(2, 0);
    }
  }

  std::string_view operator[](int64_t i) const {
    if (offsets_ != nullptr) return {data_ + offsets_[i], data_ + offsets_[i + 1]};
    if (booleans_ != nullptr) return booleans_->Value(i) ? "1" : "0";
    return {data_ + i * width_, static_cast<size_t>(width_)};
  }

 private:
  int width_;
  const char* data_ = nullptr;
  const int32_t* offsets_ = nullptr;
  const arrow::BooleanArray* booleans_ = nullptr;
};

/// Tests each value's bytes. A dictionary with int32 indexes is tested once per entry.
template <typename Condition>
Rows SelectBytes(const arrow::Array& array, Condition condition) {
  if (array.type_id() != arrow::Type::DICTIONARY) {
    const ValueBytes values(array);
    return SelectRows(array, [&](int32_t i) { return condition(values[i]); });
  }
  const auto& encoded = static_cast<const arrow::DictionaryArray&>(array);
  const Rows entries = SelectBytes(*encoded.dictionary(), condition);
  if (entries.empty()) return {};
  std::vector<uint8_t> selected(encoded.dictionary()->length());
  for (const int32_t entry : entries) selected[entry] = 1;
  return SelectValues<int32_t>(*encoded.indices(), [&](int32_t entry) { return selected[entry]; });
}

/// The integers, as `SelectIntegers` means them, that lie outside `lowest` to `highest`.
inline Rows SelectOutside(const arrow::Array& array, Int128 lowest, Int128 highest) {
  return SelectIntegers(array, [=](Int128 value) { return value < lowest || value > highest; });
}

}  // namespace lakepact::columnar
