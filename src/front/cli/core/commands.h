#pragma once

#include "front/cli/command.h"

namespace lakepact::cli {

Command CompletionCommand();
Command SchemaCommand();
Command ExportOdcsCommand();
Command LintCommand();
Command DiffCommand();
Command LspCommand();

}  // namespace lakepact::cli
