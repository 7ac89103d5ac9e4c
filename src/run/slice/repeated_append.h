#pragma once

// An append without a run id leaves out what its target has taken, so repeating it adds nothing.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "run/slice/context.h"
#include "sinks/connector.h"

namespace lakepact::app {

using OpenPaths = std::function<std::unique_ptr<source::Source>(std::vector<std::string>)>;

/// Opens the part of `choice` that no run has taken. If all the files were taken, it opens them
/// all, for `FindRepeatedRun` to recognise. Null if a source table has nothing new, or if there is
/// an error in the findings.
std::unique_ptr<source::Source> OpenUntaken(SliceContext& context, const InputChoice& choice,
                                            const OpenPaths& open_files);

/// If earlier runs have taken all of the context's intake, returns the last of them and adds a
/// notice. Otherwise null.
const source::PastRun* FindRepeatedRun(SliceContext& context, const sink::Destination& target);

/// Derives a run id from the input, so that a racing run or a repeat after a crash gets the same
/// one. `settings` is whatever else decides which rows are rejected.
std::string DeriveAppendId(const SliceContext& context, const sink::Destination& target,
                           std::string_view settings);

}  // namespace lakepact::app
