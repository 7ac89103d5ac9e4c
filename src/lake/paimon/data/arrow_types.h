#pragma once

#include <arrow/type_fwd.h>
#include <memory>
#include <vector>

#include "schemas/paimon/types.h"

namespace lakepact::paimon {

/// The Arrow type of a column's values: int8 to int64, decimal128, utf8, binary, date32,
/// microsecond timestamps (in "UTC" for the local-zone type), struct, map, and list with a child
/// named `element`. Children carry their nullability and no metadata.
std::shared_ptr<arrow::DataType> ToArrowType(const DataType& type);

/// The schema of a data file: the same types, with a Parquet field id at every depth, and
/// with nanoseconds for a timestamp above precision 6.
std::shared_ptr<arrow::Schema> ToFileSchema(const std::vector<DataField>& fields);

}  // namespace lakepact::paimon
