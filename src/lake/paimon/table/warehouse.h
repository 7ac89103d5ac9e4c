#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"
#include "lake/paimon/table/table.h"
#include "schemas/table/table_ref.h"

namespace lakepact::app {

/// The store of a table, which need not exist yet.
paimon::Store StoreAt(FileSystem& fs, const table::Location& location);

/// The newest schema of the table, if it exists.
std::optional<paimon::TableSchema> FindTable(FileSystem& fs, const table::Location& location);

/// The folder that has this name. Unlike `StoreAt`, it takes a name that no table can have.
std::string FolderOf(const table::Location& location);

bool IsTable(FileSystem& fs, std::string_view root);

/// The folders in a warehouse's databases, whether they hold a table or not.
std::vector<table::Location> ListTableFolders(FileSystem& fs, const std::string& warehouse);

/// The tables of a warehouse, by database and then by name; none if it does not exist.
std::vector<table::Location> ListTables(FileSystem& fs, const std::string& warehouse);

/// An existing table, so that `LatestSchema` has a value. Throws Error with kNotFound, and a hint
/// of what there is, or with kInvalidArgument for a name that no table can have.
paimon::Store OpenTable(FileSystem& fs, const table::Location& location);
paimon::Store OpenTable(FileSystem& fs, const TableRef& ref);

}  // namespace lakepact::app
