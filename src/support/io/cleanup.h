#pragma once

#include <string_view>

#include "lakepact/diagnostic.h"
#include "lakepact/file_system.h"

namespace lakepact::io {

/// Runs a step whose failure must not change the caller's outcome, and says whether it succeeded.
template <typename Step>
bool BestEffort(Step step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Removes a file that nothing refers to, or a folder if it is empty, and says whether it is gone.
inline bool TryDelete(FileSystem& fs, std::string_view path) {
  return BestEffort([&] { fs.Delete(path); });
}

}  // namespace lakepact::io
