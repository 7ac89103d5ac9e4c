#pragma once

#include <arrow/type_fwd.h>
#include <memory>

#include "schemas/table/types.h"

namespace lakepact {

/// The Arrow type of a column's values: int8 to int64, decimal128, utf8, binary, date32,
/// microsecond timestamps (in "UTC" for the local-zone type), struct, map, and list with a child
/// named `element`. Children carry their nullability and no metadata.
std::shared_ptr<arrow::DataType> ToArrowType(const DataType& type);

}  // namespace lakepact
