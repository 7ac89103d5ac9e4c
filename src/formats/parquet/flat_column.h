#pragma once

// Builds Arrow arrays from the values that the Parquet library decodes, for the common columns that
// are not nested. The library's Arrow reader gives the same arrays, but copies most values twice
// and appends text one value at a time.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>

namespace parquet {
class RowGroupReader;
}  // namespace parquet

namespace lakepact::datafile {

/// A column of one row group. Throws the Parquet library's exceptions.
class FlatColumn {
 public:
  virtual ~FlatColumn() = default;

  /// Null if the column is for the Arrow reader. `type` is what that reader makes of the top-level
  /// column `leaf`. With `keep_dictionary`, text stays encoded. `group` must outlive the result.
  static std::unique_ptr<FlatColumn> Open(parquet::RowGroupReader& group, int leaf,
                                          const std::shared_ptr<arrow::DataType>& type,
                                          bool keep_dictionary);

  /// Exactly the next `rows` values.
  virtual std::shared_ptr<arrow::ArrayData> Read(int64_t rows) = 0;
};

}  // namespace lakepact::datafile
