#pragma once

#include "lakepact/file_system.h"
#include "sources/source.h"

namespace lakepact::source {

/// Whether `read`, which has another location, is of the same table as `now`. That is so if a link
/// leads from one location to the other, or if the table has been moved and still has that commit.
bool IsEarlierVersion(FileSystem& fs, const TableVersion& read, const TableVersion& now);

}  // namespace lakepact::source
