#pragma once

// Checks and reads the flags of `run --follow`. Each function throws Error with kInvalidArgument.

#include <cstdint>
#include <string>

#include "run/plan/request.h"

namespace lakepact::app {

/// `request` as each of a follower's runs takes it.
RunRequest ForFollowing(RunRequest request);

/// In milliseconds. Both give the default for an empty text.
int64_t ParseInterval(const std::string& text);
int64_t ParseCommitSize(const std::string& text);

}  // namespace lakepact::app
