#pragma once

#include <string>
#include <vector>

#include "contract/model.h"
#include "contract/reader.h"

namespace lakepact::contract {

/// Notes that `asset` is partitioned by this period of `field`. It is a finding at `at` if the
/// field's type has no such period.
void SetPartitionPeriod(const Field& field, table::Period period, const Node& at, Asset& asset,
                        Reader& reader);

/// `Asset::partition_by` with its periods, each as `table::PartitionTerm` spells it.
std::vector<std::string> PartitionTerms(const Asset& asset);

}  // namespace lakepact::contract
