#pragma once

// An append without a run id leaves out what its target has taken, so repeating it adds nothing.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "run/slice/intake_parts.h"
#include "sinks/connector.h"

namespace lakepact::app {

using OpenPaths = std::function<std::unique_ptr<source::Source>(std::vector<std::string>)>;

/// Opens the part of `choice` that no run has taken. Files that were all taken are all opened,
/// and a table is then null, as it is with an error in the findings.
std::unique_ptr<source::Source> OpenUntaken(IntakeContext& context, const InputChoice& choice,
                                            const OpenPaths& open_files);

/// Null unless earlier runs have taken all of the context's intake. Then it is the last of them,
/// and a notice says so.
const table::PastIntake* FindRepeatedRun(IntakeContext& context, const sink::Destination& target);

/// The same for a run that races this one, or that follows its crash. `settings` is whatever else
/// decides which rows are rejected.
std::string DeriveAppendId(const IntakeContext& context, const sink::Destination& target,
                           std::string_view settings);

/// For when the run has the lock on a target of files, where a table's commit would check this.
/// The function throws Error with kConflict if another run has just taken some of the same input.
std::function<void()> CheckOfRacingRuns(const IntakeContext& context, const std::string& path);

}  // namespace lakepact::app
