#pragma once

// The kinds of `TableSource`.

#include <memory>
#include <string>

#include "run/cluster/table_files.h"
#include "run/plan/table_source.h"

namespace lakepact::app {

std::unique_ptr<TableSource> OpenPaimonSource(FileSystem& fs, const std::string& root);
std::unique_ptr<TableSource> OpenIcebergSource(FileSystem& fs, const std::string& location);

/// The lakepact table of which `source` is the Iceberg view, at the same snapshot, since the table
/// has more of its history. Otherwise `source` itself.
std::unique_ptr<TableSource> PreferViewedTable(FileSystem& fs, std::unique_ptr<TableSource> source);

/// With the files that another process described.
std::unique_ptr<TableSource> OpenPaimonSource(FileSystem& fs, const distributed::TableFiles& files);
std::unique_ptr<TableSource> OpenIcebergSource(FileSystem& fs,
                                               const distributed::TableFiles& files);

/// Throws Error with kUnsupported for rows that delete their keys.
distributed::TableRows DescribeRows(const TableFile& file);
TableFile FromDescription(const distributed::TableRows& rows);

}  // namespace lakepact::app
