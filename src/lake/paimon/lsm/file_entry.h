#pragma once

#include <span>
#include <vector>

#include "formats/datafile/writer.h"
#include "lake/paimon/manifest.h"
#include "lake/paimon/stats.h"

namespace lakepact::lsm {

/// All that a manifest says of a new level-0 file without retractions, except for its keys,
/// statistics and sequence numbers.
paimon::DataFileMeta DescribeFile(const datafile::WrittenFile& file, int64_t schema_id);

std::vector<paimon::ColumnStats> ToPaimonStats(std::span<const datafile::ColumnStats> columns);

}  // namespace lakepact::lsm
