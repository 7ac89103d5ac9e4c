#pragma once

// Says what went wrong with a run, in words that hold only names, counts and codes.

#include <string>
#include <vector>

#include "run/notify/run_facts.h"

namespace lakepact::notify {

/// The names of the service levels that failed or warned.
std::vector<std::string> MissedServiceLevels(const pipeline::Outcome& outcome);

/// A line for each fact, of which the first says what happened. None if all went well.
std::vector<std::string> DescribeTrouble(const RunFacts& run);

}  // namespace lakepact::notify
