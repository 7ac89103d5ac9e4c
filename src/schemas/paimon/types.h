#pragma once

#include "schemas/table/types.h"

namespace lakepact::paimon {

/// The Parquet and Iceberg ids of a collection's children. `field_id` is that of the nearest
/// enclosing named field, and `depth` counts the collections below it, from 1. A map's value takes
/// `ElementId`.
constexpr int ElementId(int field_id, int depth) { return 536870911 + 1024 * field_id + depth; }
constexpr int MapKeyId(int field_id, int depth) { return 536870911 - 1024 * field_id - depth; }

}  // namespace lakepact::paimon
