#pragma once

// What a table remembers of its contract's freshness, so that it can be judged without the
// contract.

#include <cstdint>
#include <string>
#include <vector>

#include "check/rules/service_levels.h"
#include "contract/model.h"
#include "sinks/stored_target.h"

namespace lakepact::app {

/// The value of the option `table::kFreshnessOption`. Empty if the contract promises none.
std::string RecordFreshness(const contract::Contract& contract, const contract::Asset& asset);

/// Throws Error with kCorrupt.
std::vector<rules::Freshness> RecallFreshness(const sink::StoredTarget& stored);

/// Says how the table misses `level`, without telling any value. Empty if it meets it. It reads
/// only files that may hold a recent row. A level whose column holds nothing to measure is judged
/// by `loaded_ms`, the time of the last load.
std::string DescribeStaleness(const sink::StoredTarget& stored, const rules::Freshness& level,
                              int64_t loaded_ms);

}  // namespace lakepact::app
