#pragma once

// A table remembers the id of the contract that first wrote it.

#include <string>

#include "contract/model.h"
#include "run/plan/run.h"
#include "sinks/target/target.h"

namespace lakepact::codes {
/// The target belongs to another contract.
inline constexpr Code kOtherContract{"other-contract"};
}  // namespace lakepact::codes

namespace lakepact::app {

/// The property of a run that names its contract, and the table option that names the owner.
inline constexpr const char* kContractKey = "lakepact.contract";

/// Adds an error if `target` belongs to another contract than `id` and `run` does not name it.
/// Otherwise has the run's record pass the owner on.
void CheckOwner(FileSystem& fs, const std::string& id, const contract::Asset& asset,
                const target::Destination& target, RunRequest& run, Diagnostics& findings);

}  // namespace lakepact::app
