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

/// Opens the part of `choice` that no run has taken. Files that were all taken are all opened,
/// and a table is then null, as it is with an error in the findings.
std::unique_ptr<source::Source> OpenUntaken(SliceContext& context, const InputChoice& choice,
                                            const OpenPaths& open_files);

/// Null unless earlier runs have taken all of the context's intake. Then it is the last of them,
/// and a notice says so.
const source::PastRun* FindRepeatedRun(SliceContext& context, const sink::Destination& target);

/// The same for a run that races this one, or that follows its crash. `settings` is whatever else
/// decides which rows are rejected.
std::string DeriveAppendId(const SliceContext& context, const sink::Destination& target,
                           std::string_view settings);

}  // namespace lakepact::app
