#pragma once

#include <functional>
#include <string>
#include <vector>

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"
#include "run/plan/text_flags.h"

namespace lakepact::app {

/// A draft contract for the files, folders or globs in `sources`, named after the first. It keeps
/// what `flags` say. What its author should review goes to `findings`. Throws Error if the data
/// cannot be read.
contract::Contract InferContract(FileSystem& fs, const std::vector<std::string>& sources,
                                 const TextFlags& flags,
                                 const std::function<void(double)>& progress,
                                 Diagnostics& findings);

}  // namespace lakepact::app
