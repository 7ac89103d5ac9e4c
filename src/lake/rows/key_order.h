#pragma once

#include <arrow/type_fwd.h>
#include <cstdint>
#include <vector>

#include <memory>
#include "lake/rows/row_order.h"

namespace lakepact::table {

/// The row that holds the newest version of each key, in the order of the keys.
std::vector<int32_t> NewestByKey(const arrow::RecordBatch& rows, const lsm::RowOrder& order);

}  // namespace lakepact::table
