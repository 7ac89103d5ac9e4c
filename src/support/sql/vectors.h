#pragma once

// Arrow values as DuckDB vectors.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <vector>

#include "support/sql/handles.h"

namespace lakepact::sql {

/// A timestamp in nanoseconds loses its zone, since DuckDB has none that keeps both. Throws Error
/// with kUnsupported for a type that no table column has.
TypeHandle ToSqlType(const arrow::Field& field);

/// Feeds one column of a batch to DuckDB, slice by slice.
class ColumnFeed {
 public:
  /// Throws Error with kCorrupt for text that is not UTF-8, which DuckDB must never see.
  ColumnFeed(const arrow::Field& field, std::shared_ptr<arrow::Array> array);

  /// Puts `count` rows at the start of `vector`. Text and bytes are not copied, so the vector is
  /// good only until the next call, and while the feed lasts.
  void Fill(duckdb_vector vector, int64_t offset, int64_t count);

 private:
  void FillArray(duckdb_vector vector, const std::shared_ptr<arrow::Array>& array);
  void FillFields(duckdb_vector vector, const std::vector<std::shared_ptr<arrow::Array>>& fields);
  void FillCollection(duckdb_vector vector, const std::shared_ptr<arrow::Array>& array);

  std::shared_ptr<arrow::Array> array_;
  /// The entries of `array_`, if it is dictionary-encoded.
  std::vector<duckdb_string_t> dictionary_;
  /// What the last vector points into.
  std::vector<std::shared_ptr<arrow::Array>> held_;
};

}  // namespace lakepact::sql
