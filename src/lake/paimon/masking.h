#pragma once

// What the rest of lakepact must know of `table mask`, which replaces data files by masked copies
// throughout a table's history.

#include <string>
#include <string_view>

#include "schemas/paimon/schema.h"

namespace lakepact::paimon {

/// The table option that holds the id of an unfinished masking. Its other options start with this.
inline constexpr const char* kMaskingOption = "lakepact.masking";
/// The table whose masking that is, which for a quarantine is another.
inline constexpr const char* kMaskingTableOption = "lakepact.masking.table";

/// Throws Error with kConflict while a masking is unfinished, since some rows are masked and others
/// are not.
void RefuseIfMasking(const TableSchema& schema);

/// For a schema that the table at `root` got after a writer began. Throws Error with kConflict if
/// it is that of a masking, since the writer's rows lack the new masks.
void RefuseIfOvertaken(const TableSchema& schema, std::string_view root);

/// The name for a masked copy of a data file. `attempt` tells apart the tries of one `job`.
std::string MaskedName(std::string_view name, std::string_view job, std::string_view attempt);

bool IsMaskedBy(std::string_view name, std::string_view job);

/// The name or the path that a data file had before any masking. A copy has the same rows in the
/// same places, so whatever follows rows from file to file knows them by this name.
std::string FirstName(std::string_view name);

}  // namespace lakepact::paimon
