#pragma once

// A run commits to its quarantine before its table, so the table's commit comes too late to stop
// bad rows that were made for masks which no longer hold. Each side therefore writes first and
// looks second. The run makes its quarantine findable, and then looks at the table's schema.
// `table mask` stores its schema, and then looks for quarantines. One of them sees the other.

#include <set>
#include <string>

#include "lake/paimon/table/binding.h"

namespace lakepact::table {

/// Notes in `lakepact/quarantines` that bad rows of the table are about to go to `place`, which is
/// a table's name or a path. Durable on return.
void AnnounceQuarantine(const Binding& binding, const std::string& place);

/// Every such place, even if the run died before it committed to the table.
std::set<std::string> ReadAnnouncedQuarantines(const paimon::Store& store);

/// Throws Error with kConflict if a masking, a drop or a rename has begun since the table was
/// bound.
void RequireUndisturbed(const Binding& binding);

}  // namespace lakepact::table
