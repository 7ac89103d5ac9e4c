#pragma once

// Lets a schema cross to other processes.

#include "schemas/table/schema.h"
#include "support/base/wire.h"

namespace lakepact {
LAKEPACT_WIRE(DataType, root, nullable, length, precision, scale, children);
LAKEPACT_WIRE(DataField, id, name, type, description, default_value);
}  // namespace lakepact

namespace lakepact::table {
LAKEPACT_WIRE(PartitionColumn, name, source, period);
LAKEPACT_WIRE(Schema, fields, partition_keys, primary_keys, options, keeps_ids, partitions);
}  // namespace lakepact::table
