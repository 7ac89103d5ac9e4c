#pragma once

#include <string_view>

#include "front/cli/command.h"
#include "front/tables/commit_report.h"
#include "support/base/json.h"

namespace lakepact::cli {

/// Prints the report and the findings, and returns the command's exit code. As text, the report is
/// the line `summary` and then the snapshot and the metadata file. As JSON (`format` is "json"), it
/// also has the keys of the object `details`.
Exit PrintCommitReport(const app::CommitReport& report, const Diagnostics& findings,
                       std::string_view format, std::string_view summary,
                       const Json* details = nullptr);

}  // namespace lakepact::cli
