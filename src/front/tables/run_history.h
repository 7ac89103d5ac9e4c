#pragma once

// The runs of a table: those that committed, and those that were blocked or failed.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "lakepact/file_system.h"
#include "run/pass/recorded_run.h"
#include "schemas/table/location.h"

namespace lakepact::app {

// The table need not exist. Each throws Error with kCorrupt if a record that it needs is damaged.

/// Up to `count` runs, the one that ended last first. The cost does not grow with the table's age.
std::vector<pipeline::RecordedRun> LatestRuns(FileSystem& fs, const table::Location& location,
                                              size_t count);

/// All the runs, in pages that stay compressed until they are called. Calling one reads no file.
using RunPage = std::function<std::vector<pipeline::RecordedRun>()>;
std::vector<RunPage> ReadRunPages(FileSystem& fs, const table::Location& location);

/// The names that runs were meant for, but that are no tables since none of those runs committed.
std::vector<table::Location> ListUnbornTables(FileSystem& fs, const std::string& warehouse);

}  // namespace lakepact::app
