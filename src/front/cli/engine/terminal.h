#pragma once

#include <atomic>
#include <functional>

namespace lakepact::cli {

/// Turns true at the first Ctrl-C or SIGTERM from now on. A second one ends the process.
const std::atomic<bool>& WatchForInterrupt();

/// Draws a bar on standard error for a share from 0 to 1, and erases it when the last copy of the
/// function goes. Empty if standard error is no terminal.
std::function<void(double)> NewProgressBar();

}  // namespace lakepact::cli
