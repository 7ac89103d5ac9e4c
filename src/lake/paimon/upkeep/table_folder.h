#pragma once

// Removes or moves all the files of a table that is on hold (see lake/paimon/hold.h). Each step can
// be repeated, and the hold is the last thing to leave a folder and the first to enter one.

#include "lake/paimon/store.h"

namespace lakepact::upkeep {

/// Removes the table's folder. A link in it is removed, and not followed.
void RemoveTableFolder(const paimon::Store& store);

/// Removes all of it but the newest schema.
void EmptyTableFolder(const paimon::Store& store);

/// Gives an absent table the schema `held`, which names a hold. Throws Error with kAlreadyExists if
/// another table is there.
void ReserveTableFolder(const paimon::Store& store, const paimon::TableSchema& held);

/// Moves the table to `to`, where it is still on hold. `held` is its newest schema. The local disk
/// does that in one step, and in an object store each file is copied and then deleted.
void MoveTableFolder(const paimon::Store& from, const paimon::Store& to,
                     const paimon::TableSchema& held);

/// Copies a file from below one table's folder to the same place below the other's.
void CopyTableFile(const paimon::Store& from, const paimon::Store& to, const std::string& path);

}  // namespace lakepact::upkeep
