#pragma once

#include <atomic>
#include <functional>

#include "front/cli/command.h"

namespace lakepact::cli {

/// Turns true at the first Ctrl-C or SIGTERM from now on. A second one ends the process. So
/// does SQL that will not stop, with the code `exit`.
const std::atomic<bool>& WatchForInterrupt(Exit exit = Exit::kInterrupted);

/// Draws a bar on standard error for a share from 0 to 1, and erases it when the last copy of the
/// function goes. Empty if standard error is no terminal.
std::function<void(double)> NewProgressBar();

}  // namespace lakepact::cli
