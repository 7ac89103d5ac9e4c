#pragma once

// Parquet's old timestamps: a Julian day, and nanoseconds into it. The library's own conversion
// wraps what does not fit, cuts what is finer than its unit, and misreads the negative parts that
// Spark writes for far years and Paimon for those before 1970.

#include <arrow/type_fwd.h>
#include <memory>
#include <optional>
#include <string>

#include "formats/parquet/flat_column.h"

namespace lakepact::datafile {

/// Reads the INT96 column `leaf`, which may be nested: `Read` then gives the innermost array of
/// that many rows. With a `unit`, microseconds or nanoseconds, finer times are floored, and one
/// that does not fit throws Error with kUnsupported. Without, each array has the first type that
/// holds its values exactly: microseconds, nanoseconds or ISO 8601 text.
std::unique_ptr<FlatColumn> OpenInt96(parquet::RowGroupReader& group, int leaf,
                                      std::optional<arrow::TimeUnit::type> unit, std::string path);

}  // namespace lakepact::datafile
