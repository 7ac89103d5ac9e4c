#pragma once

// A table remembers the id of the contract that first wrote it.

#include <map>
#include <string>

#include "run/plan/plan.h"

namespace lakepact::codes {
/// The target table belongs to another contract.
inline constexpr Code kOtherContract{"other-contract"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// Adds an error if the target belongs to another contract and the request does not name it.
/// Otherwise gives the properties by which the run's record passes the owner on. `recorded` is the
/// owner by the target's checkpoint.
std::map<std::string, std::string> CheckOwner(FileSystem& fs, const Plan& plan,
                                              const std::string& recorded, Diagnostics& findings);

/// For the check of a stored table: warns if that belongs to another contract.
void WarnOfOwner(FileSystem& fs, const Plan& plan, Diagnostics& findings);

/// For the failed rows of a check, which names no target: gives the asset the masks that the
/// contract's tables in the warehouse remember, whatever those are called.
void RecallMasksOfOwnedTables(FileSystem& fs, Plan& plan);

}  // namespace lakepact::app
