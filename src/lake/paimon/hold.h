#pragma once

// `table drop`, `table rename` and `table copy` take many steps. Until the last one, the table is
// on hold: its newest schema names the command, and no other command reads or writes it. So an
// interruption leaves a table that says which command to repeat.

#include <string>

#include "lake/paimon/store.h"

namespace lakepact::paimon {

/// The table option that holds the command, such as `lakepact table drop sales.orders`.
inline constexpr const char* kHoldOption = "lakepact.unfinished";
/// The table option that holds the `database.name` which a renamed table had before.
inline constexpr const char* kRenamedFromOption = "lakepact.renamed-from";

/// The command that has the table on hold, or empty.
std::string HolderOf(const TableSchema& schema);

/// Throws Error with kConflict if the table is on hold.
void RefuseIfHeld(const TableSchema& schema);

/// Puts a table on hold, unless `command` has done so before. No writer of ours commits after it
/// returns, not even one that began earlier. Returns the table's newest schema. Throws Error with
/// kConflict if another command holds the table.
TableSchema Hold(const Store& store, const std::string& command);

/// Ends the hold. `schema` takes the place of the newest schema, and must have its id.
void Release(const Store& store, TableSchema schema);

}  // namespace lakepact::paimon
