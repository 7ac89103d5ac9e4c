#pragma once

// The rows of a frame, as the cluster hands them to a task.

#include <memory>

#include "run/cluster/share.h"
#include "support/tasks/mailbox.h"

namespace lakepact::distributed {

/// Of the batches in `inbox`, which are one partition's.
FrameDigest DigestFrame(const Mailbox& inbox);

/// The batches in `inbox`, which outlives the result, as one input. Throws Error with
/// kInvalidArgument if they are not the rows that `share` expects.
std::unique_ptr<source::Source> OpenFrame(const Mailbox& inbox, const Share& share);

}  // namespace lakepact::distributed
