#pragma once

// An incremental overwrite rebuilds a partition from all the source's files that have rows in it.

#include <map>
#include <set>
#include <string>

#include "run/slice/context.h"

namespace lakepact::app {

/// `loaded` maps the location of each file that the table has taken, and that is unchanged, to the
/// location that it had then. `changed` has the locations of the files whose new rows replace their
/// earlier ones. Fills the context's notes, and lists in `Intake::reread` the loaded files that
/// have to be read again.
void PlanRebuild(SliceContext& context, const std::map<std::string, std::string>& loaded,
                 const std::set<std::string>& changed);

/// Completes the notes once the files are open.
void NoteRereadInputs(SliceContext& context, source::Source& source);

}  // namespace lakepact::app
