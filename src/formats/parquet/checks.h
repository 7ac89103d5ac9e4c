#pragma once

// Failures in the form that `ParquetInput::Guard` reports.

#include <arrow/result.h>
#include <parquet/exception.h>
#include <utility>

namespace lakepact::datafile {

template <typename T>
T ValueOf(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return std::move(result).ValueUnsafe();
}

inline void Require(bool condition) {
  if (!condition) throw parquet::ParquetException("inconsistent file");
}

}  // namespace lakepact::datafile
