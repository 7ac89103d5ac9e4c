#pragma once

// A workbook has several sheets and an archive several members, so a run may have taken a file
// without the rows that this one asks for. Here both are called sheets.

#include <string>
#include <vector>

#include "run/slice/context.h"

namespace lakepact::app {

/// For `ReadSettings::sheets`.
std::string DescribeSheets(const contract::Asset& asset, const TextFlags& flags);

/// The `DescribeSheets` of `run`. Empty if it named no sheet, or if `file` has no sheets.
std::string_view SheetsOf(const source::PastRun& run, const source::TakenFile& file);

/// Takes out of the context's checkpoint what runs have taken from other sheets of `files`. Adds an
/// error where the members that a run took may include some of those that this run names.
void ForgetOtherSheets(SliceContext& context, const std::vector<source::FoundFile>& files);

/// The same for a replay, which keeps to the sheet that its `flags` name, if they name one.
void KeepNamedSheet(SliceContext& context, const TextFlags& flags);

/// The paths of those `files` that have the sheet which the run names. Empty if it names none.
std::vector<std::string> PathsWithNamedSheet(const SliceContext& context,
                                             const std::vector<source::FoundFile>& files);

}  // namespace lakepact::app
