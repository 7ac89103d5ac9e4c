#pragma once

// A table remembers the id of the contract that first wrote it.

#include <map>
#include <string>

#include "run/plan/plan.h"

namespace lakepact::codes {
/// The target belongs to another contract.
inline constexpr Code kOtherContract{"other-contract"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// The property of a run that names its contract, and the table option that names the owner.
inline constexpr const char* kContractKey = "lakepact.contract";

/// Adds an error if the target belongs to another contract and the request does not name it.
/// Otherwise gives the properties by which the run's record passes the owner on.
std::map<std::string, std::string> CheckOwner(FileSystem& fs, const Plan& plan,
                                              Diagnostics& findings);

}  // namespace lakepact::app
