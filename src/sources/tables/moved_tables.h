#pragma once

// A run records the path of the table that it read. This finds that table after `table rename`.

#include <map>
#include <string>

#include "lakepact/file_system.h"
#include "sources/checkpoint/checkpoint.h"

namespace lakepact::source {

/// For each table that the runs have read and that is no longer at its path, the path of a table in
/// the same warehouse that has the commit which was last read. Among copies, it takes the table at
/// `preferred`, else one that the runs have read too, else one that was renamed.
std::map<std::string, std::string> FindMovedTables(FileSystem& fs, const Checkpoint& checkpoint,
                                                   const std::string& preferred = {});

}  // namespace lakepact::source
