#pragma once

#include <string>
#include <vector>

#include "run/slice/context.h"
#include "run/slice/quarantined.h"

namespace lakepact::app {

/// Runs and quarantines know the rows of a source table by the paths of its files. If that table
/// has been renamed, this gives those paths its new folder, in the context's checkpoint and in
/// `quarantine`. `locations` are the sources that the replay names.
void FollowRenamedSources(SliceContext& context, const std::vector<std::string>& locations,
                          Quarantine& quarantine);

}  // namespace lakepact::app
