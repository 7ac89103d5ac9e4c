#pragma once

#include <span>
#include <string>
#include <vector>

#include "contract/lint/report.h"
#include "lakepact/file_system.h"

namespace lakepact::app {

/// One result for each path, also for those that cannot be read.
std::vector<contract::lint::LintedFile> LintFiles(FileSystem& fs,
                                                  std::span<const std::string> paths);

}  // namespace lakepact::app
