#pragma once

// The use case `table rename`.

#include <string>

#include "front/tables/transfer_report.h"
#include "lake/paimon/table/warehouse.h"

namespace lakepact::app {

/// Gives a table and its own quarantine another name in their warehouse, with all of their history.
/// `to` is `database.name`, or a name in the database `default`. Repeat it after a failure. Throws
/// Error with kAlreadyExists if that name is taken.
TransferReport RenameTable(FileSystem& fs, const TableRef& table, const std::string& to,
                           Diagnostics& findings);

}  // namespace lakepact::app
