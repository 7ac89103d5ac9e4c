#include <memory>

#include "front/cli/core/commands.h"
#include "front/cli/output.h"
#include "front/contracts/lint.h"

namespace lakepact::cli {
namespace {

struct LintArguments {
  std::vector<std::string> paths;
  std::string format = "text";
};

Exit Lint(const LintArguments& args) {
  const auto files = app::LintFiles(LocalFileSystem(), args.paths);
  PrintResult(contract::lint::RenderReport(files, args.format));
  if (args.format == "text") PrintMessage(contract::lint::Summarize(files));
  Exit exit = Exit::kDone;
  for (const auto& file : files) {
    // The JSON report then has the `error` that every exit 2 has.
    if (!file.readable && args.format == "json") throw Error(file.findings.all().front());
    if (!file.readable) return Exit::kCouldNotRun;
    if (file.findings.has_errors()) exit = Exit::kFindings;
  }
  return exit;
}

}  // namespace

Command LintCommand() {
  const auto args = std::make_shared<LintArguments>();
  return {
      .name = "lint",
      .summary = "Report every problem in contracts, without reading rows",
      .example = "lakepact lint contracts/*.yaml --format github",
      .options = {{"files", "FILE", "Contracts, in YAML or JSON", &args->paths, /*required=*/true},
                  {.names = "--format",
                   .placeholder = "text|json|junit|sarif|github",
                   .help = "The form of the report",
                   .target = &args->format,
                   .choices = contract::lint::ReportFormats()}},
      .run = [args] { return Lint(*args); }};
}

}  // namespace lakepact::cli
