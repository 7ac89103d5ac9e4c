#pragma once

// The formats of the tables that can be a source. Each has a `TableSource` in a file of its own,
// and a row in table_formats.cc.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sources/tables/table_source.h"

namespace lakepact::source {

inline constexpr std::string_view kTablesConnector = "tables";

/// Whether the location is `table:DB.NAME`, a table's folder, or an Iceberg metadata file. Throws
/// Error with kInvalidArgument for a table among other locations, and with kUnsupported for a Delta
/// or Hudi table.
bool NamesTable(FileSystem& fs, const std::vector<std::string>& locations);

/// That table, or null where `NamesTable` is false. Throws as it does.
std::unique_ptr<TableSource> OpenIfTable(FileSystem& fs, const std::vector<std::string>& locations,
                                         const std::string& warehouse);

/// Names the newest snapshot of that table, without reading its list of files. Empty where
/// `NamesTable` is false.
std::string MarkOfTable(FileSystem& fs, const std::vector<std::string>& locations,
                        const std::string& warehouse);

/// The table of another process. It has no files, but can read those that the handle was made for.
std::unique_ptr<TableSource> ReopenTable(FileSystem& fs, const TableHandle& handle);

/// The lakepact table of which `source` is the Iceberg view, at the same snapshot, since the table
/// has more of its history. Otherwise `source` itself.
std::unique_ptr<TableSource> PreferViewedTable(FileSystem& fs, std::unique_ptr<TableSource> source);

std::unique_ptr<TableSource> OpenPaimonSource(FileSystem& fs, const std::string& root);
std::unique_ptr<TableSource> ReopenPaimonSource(FileSystem& fs, std::string_view state);
std::string MarkOfPaimonTable(FileSystem& fs, const std::string& root);

std::unique_ptr<TableSource> OpenIcebergSource(FileSystem& fs, const std::string& location);
std::unique_ptr<TableSource> ReopenIcebergSource(FileSystem& fs, std::string_view state);
std::string MarkOfIcebergTable(FileSystem& fs, const std::string& location);

}  // namespace lakepact::source
