#pragma once

#include <vector>

#include "lake/paimon/data/data_files.h"

namespace lakepact::lsm {

/// Copies a data file without the rows at `dropped`, to the same bucket and level. Row groups that
/// lose no row are copied as bytes where they can be. The copies, none if no row is left, have the
/// schema of `data`, are durable on return and belong to the caller; a throw leaves none.
std::vector<paimon::ManifestEntry> CopyWithout(const paimon::DataFiles& data,
                                               const paimon::ManifestEntry& entry,
                                               const datafile::RowPositions& dropped);

}  // namespace lakepact::lsm
