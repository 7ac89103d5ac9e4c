#pragma once

#include <arrow/type_fwd.h>

#include "schemas/table/types.h"

namespace lakepact::table {

/// Throws Error with kSchemaMismatch if `values`, which have the Arrow type of `column`, hold a
/// null where it allows none, text or bytes above its length, or a timestamp finer than its
/// precision. The message names the column and never the value.
void CheckValues(const arrow::Array& values, const DataField& column);

}  // namespace lakepact::table
