#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lake/paimon/store.h"

namespace lakepact::app {

/// Takes whatever may have come from the data out of the table's run records: repeated keys, the
/// values of queries, and reasons that quote them. Counts and statuses stay. Each of `texts` is
/// replaced wherever a record, or its copy in a snapshot, names a source or a partition. Returns
/// how many records changed, or with `dry_run` would change.
int64_t ForgetRecordedValues(const paimon::Store& store, const std::vector<std::string>& texts = {},
                             bool dry_run = false);

/// The same for the runs that have written the Parquet or CSV files at `path`.
int64_t ForgetRecordedValues(const std::string& path, const std::vector<std::string>& texts,
                             bool dry_run);

}  // namespace lakepact::app
