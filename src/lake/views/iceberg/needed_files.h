#pragma once

// What the snapshots of a view still name, for expiry and purge.

#include <cstdint>
#include <set>
#include <string>

#include "lake/views/view.h"
#include "lakepact/file_system.h"
#include "lakepact/iceberg/table_metadata.h"

namespace lakepact::publish {

/// These are `View::DataFileNames` and `View::SnapshotsWithEmptiedPartitions`.
std::set<std::string> ListDataFileNames(FileSystem& fs, const iceberg::TableMetadata& view);
std::set<int64_t> FindEmptiedPartitions(FileSystem& fs, const iceberg::TableMetadata& view,
                                        const FileFilter& counts);

}  // namespace lakepact::publish
