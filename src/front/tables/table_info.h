#pragma once

// The use cases `table list`, `table describe` and `table history`. Each gives a JSON report, which
// a function of the same name renders as text.

#include <string>

#include "lake/paimon/table/warehouse.h"
#include "support/base/json.h"

namespace lakepact::app {

/// A table that cannot be read is listed with its `error`. Throws Error with kNotFound if there is
/// no such folder.
Json ListWarehouse(FileSystem& fs, const std::string& warehouse);
std::string ListWarehouseText(const Json& report);

/// Counting a key table's rows reads its keys, unless it is fully compacted.
Json DescribeTable(FileSystem& fs, const TableRef& ref);
std::string DescribeTableText(const Json& report);

/// Oldest first, with the expired snapshots that tags keep.
Json TableHistory(FileSystem& fs, const TableRef& ref);
std::string TableHistoryText(const Json& report);

}  // namespace lakepact::app
