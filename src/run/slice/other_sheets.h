#pragma once

// A workbook has several sheets and an archive several members, so a run may have taken a file
// without the rows that this one asks for. Here both are called sheets.

#include <set>
#include <string>
#include <vector>

#include "run/slice/context.h"
#include "run/slice/quarantined.h"

namespace lakepact::app {

/// For `ReadSettings::sheets`.
std::string DescribeSheets(const contract::Asset& asset, const TextFlags& flags);

/// Takes out of the context's checkpoint what runs have taken from other sheets of `files`. Adds an
/// error where the members that a run took may include some of those that this run names.
void ForgetOtherSheets(SliceContext& context, const std::vector<source::FoundFile>& files);

/// The same for a replay, which reads one sheet of each file: the one that its `flags` name, or
/// else the one that has `quarantined` rows. Returns the locations of the files that have several
/// such.
std::set<std::string> KeepSheetsToReplay(SliceContext& context, const TextFlags& flags,
                                         const Quarantined& quarantined);

/// The paths of those `files` that have the sheet which the run names. Empty if it names none.
std::vector<std::string> PathsWithNamedSheet(const SliceContext& context,
                                             const std::vector<source::FoundFile>& files);

}  // namespace lakepact::app
