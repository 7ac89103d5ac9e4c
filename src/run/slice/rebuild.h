#pragma once

// An incremental overwrite rebuilds a partition from all the source's files that have rows in it.

#include <map>
#include <set>
#include <string>

#include "run/slice/context.h"

namespace lakepact::app {

/// Files go by their locations. `loaded` are those that the table has taken and that are still
/// there unchanged, each with where it was taken from. `changed` are to replace their earlier rows.
/// Fills the context's notes, and `Intake::reread` with the loaded files that have to be read.
void PlanRebuild(SliceContext& context, const std::map<std::string, std::string>& loaded,
                 const std::set<std::string>& changed);

/// Completes the notes once the files are open.
void NoteRereadInputs(SliceContext& context, source::Source& source);

}  // namespace lakepact::app
