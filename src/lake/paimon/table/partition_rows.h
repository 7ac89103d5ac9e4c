#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "lake/paimon/commit.h"
#include "lake/paimon/paths.h"

namespace lakepact::table {

/// The rows in the new files of `request`, tombstones aside, by `datafile::PartitionKey`.
std::map<std::string, int64_t> RowsAddedBy(const paimon::CommitRequest& request,
                                           const paimon::DataPaths& paths);

}  // namespace lakepact::table
