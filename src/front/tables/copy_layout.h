#pragma once

// The key, the partitions and the options of a copy.

#include "front/tables/table_copy.h"
#include "schemas/paimon/schema.h"

namespace lakepact::app {

/// The schema that follows `original` in a copy with the same layout.
paimon::TableSchema SchemaOfCopy(const paimon::TableSchema& original);

/// The same with the layout that `request` asks for. Options that the new layout rules out are left
/// behind, unless the request names them. Throws Error with kInvalidArgument or kMaskConflict.
paimon::TableSchema SchemaOfCopy(const paimon::TableSchema& original, const CopyRequest& request,
                                 Diagnostics& findings);

/// Whether the two have the same columns, key, partitions and options.
bool HasSameLayout(paimon::TableSchema a, const paimon::TableSchema& b);

}  // namespace lakepact::app
