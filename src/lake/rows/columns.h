#pragma once

// Finds and fills columns.

#include <arrow/type_fwd.h>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>
#include "schemas/table/types.h"

namespace lakepact::table {

/// `parent.name` for a row's field, and `parent[]`, `parent.key` or `parent.value` for the child
/// of a collection.
std::string ChildPath(const std::string& parent, const DataType& type, size_t child);

/// Where each of `names` is in `fields`. Throws Error with kInvalidArgument, calling it a `role`,
/// for a name that is repeated or is not there.
std::vector<int> ColumnIndexes(const std::vector<DataField>& fields,
                               const std::vector<std::string>& names,
                               std::string_view role = "column");

/// `first`, `first + 1` and so on.
std::vector<int64_t> CountFrom(int64_t first, int64_t count);

/// A batch of `fields`. Those named in `kept` come from `rows`, by name. The others are null, or
/// zero or empty where they may not be.
std::shared_ptr<arrow::RecordBatch> Blanked(const std::vector<DataField>& fields,
                                            const arrow::RecordBatch& rows,
                                            const std::vector<std::string>& kept);

}  // namespace lakepact::table
