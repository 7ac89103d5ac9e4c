#pragma once

// A table's folder also holds metadata, and rows that have been replaced or deleted. So it is never
// read as a folder of files.

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "lakepact/file_system.h"

namespace lakepact::source {

enum class TableFormat { kPaimon, kIceberg, kDelta, kHudi };

bool IsIcebergMetadataFile(std::string_view path);

/// Nullopt unless `folder` is the root of a table. Of two formats in one folder, it is the first.
std::optional<TableFormat> FindTableFormat(FileSystem& fs, const std::string& folder);

/// Throws Error with kUnsupported for a Delta or Hudi table.
void RequireReadable(TableFormat format, const std::string& folder);

/// `files` are what the folder or glob `location` yields. Throws Error with kUnsupported, naming
/// the table, if one of them belongs to a table.
void RefuseFilesOfTables(FileSystem& fs, const std::string& location,
                         std::span<const FileInfo> files);

}  // namespace lakepact::source
