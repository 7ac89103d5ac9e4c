#pragma once

#include "front/cli/command.h"
#include "run/follow/follower.h"

namespace lakepact::cli {

/// Steps the follower until a signal, a block or a failure ends it, and prints its log. Throws
/// Error for a failure.
Exit Follow(app::Follower& follower, bool as_json);

}  // namespace lakepact::cli
