#pragma once

// The holds of readers (see lake/paimon/table/reader_holds.h), across the tables of a warehouse.

#include <string>

#include "lake/paimon/store.h"
#include "lakepact/diagnostic.h"
#include "schemas/table/location.h"
#include "support/base/json.h"

namespace lakepact::app {

/// Gives a hold to each table of the warehouse that loads from this one and has none, as after a
/// load by an earlier release. A table that cannot be read is a warning.
void AdoptReaders(FileSystem& fs, const table::Location& location, Diagnostics& findings);

/// After a copy or a rename: gives `to` the holds that `from` has on other tables, and holds `to`
/// for those that may go on loading from it. Never throws Error.
void TransferHolds(FileSystem& fs, const table::Location& from, const table::Location& to,
                   Diagnostics& findings);

/// Releases the holds that a table which is gone has on the others. Never throws Error.
void ReleaseHoldsOf(FileSystem& fs, const table::Location& reader);

/// Releases all that `HoldsJson` lists under this name. False if there is none.
bool ReleaseReader(const paimon::Store& store, const std::string& reader);

/// The holds on a table, for its reports.
Json HoldsJson(const paimon::Store& store);

}  // namespace lakepact::app
