#pragma once

// DuckDB holds `infinity` and `-infinity` as the greatest count of days or ticks and its negative,
// and writes them so to Parquet and Arrow. PostgreSQL's `-infinity` is one less.

#include <arrow/array/array_base.h>
#include <arrow/type.h>
#include <limits>

#include "support/columnar/select.h"

namespace lakepact::columnar {

/// For the 32 bits of a date or the 64 of a timestamp.
template <typename T>
constexpr bool IsInfinite(T count) {
  return count == std::numeric_limits<T>::max() || count <= -std::numeric_limits<T>::max();
}

template <typename T>
bool HasInfiniteCount(const arrow::Array& array) {
  // The first look has no branch, so it takes several values at a time. It sees under nulls too.
  const T* const counts = array.data()->GetValues<T>(1);
  T found = 0;
  for (int64_t i = 0, length = array.length(); i < length; ++i) found |= IsInfinite(counts[i]);
  return found != 0 && !SelectValues<T>(array, IsInfinite<T>).empty();
}

/// False for an array that holds neither dates nor timestamps.
inline bool HasInfinity(const arrow::Array& array) {
  if (array.type_id() == arrow::Type::DATE32) return HasInfiniteCount<int32_t>(array);
  return array.type_id() == arrow::Type::TIMESTAMP && HasInfiniteCount<int64_t>(array);
}

}  // namespace lakepact::columnar
