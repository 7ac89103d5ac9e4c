#pragma once

#include <arrow/type_fwd.h>
#include <memory>
#include <vector>

#include "schemas/arrow/types.h"

namespace lakepact {

/// The schema of a data file: the types of `ToArrowType`, with a Parquet field id at every depth,
/// and with nanoseconds for a timestamp above precision 6.
std::shared_ptr<arrow::Schema> ToFileSchema(const std::vector<DataField>& fields);

}  // namespace lakepact
