#pragma once

#include <vector>

#include "front/cli/command.h"
#include "run/plan/text_flags.h"

namespace lakepact::cli {

/// `options`, and then the flags that say how text files are written.
std::vector<Option> WithTextOptions(std::vector<Option> options, app::TextFlags& flags);

}  // namespace lakepact::cli
