#pragma once

// The part of what is new that one run of a follower takes. Without `RunRequest::following`, these
// change nothing.

#include <memory>
#include <vector>

#include "run/slice/context.h"
#include "sources/files/loaded_files.h"
#include "sources/tables/table_source.h"

namespace lakepact::app {

/// Tells the follower how to watch the run's source. False if the run is to take nothing yet.
/// Throws Error with kInvalidArgument for a plan that cannot be followed.
bool AttendFeed(SliceContext& context);

/// Drops the due files that are left to later runs.
void KeepPortion(SliceContext& context, std::vector<source::Candidate>& candidates);

/// `table`, or the earlier version of it that an interrupted run was loading.
std::unique_ptr<source::TableSource> PortionOf(SliceContext& context,
                                               std::unique_ptr<source::TableSource> table);

/// Records with the run which portion it takes. The intake must be complete.
void RecordPortion(SliceContext& context);

}  // namespace lakepact::app
