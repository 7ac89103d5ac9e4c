#include <memory>

#include "contract/load.h"
#include "front/cli/core/commands.h"
#include "front/cli/output.h"
#include "front/contracts/export_odcs.h"
#include "support/base/text.h"

namespace lakepact::cli {
namespace {

struct OdcsArguments {
  std::string contract;
  std::string output;
};

Exit ExportAsOdcs(const OdcsArguments& args) {
  const Document contract = contract::ReadDocument(LocalFileSystem(), args.contract);
  const bool json = AsciiLower(args.output).ends_with(".json");
  Diagnostics findings;
  const std::optional<std::string> text =
      app::ExportOdcs(contract, json ? app::Notation::kJson : app::Notation::kYaml, findings);
  PrintFindings(findings, &contract);
  if (!text) return Exit::kFindings;
  WriteOutput(args.output, *text);
  return Exit::kDone;
}

}  // namespace

Command ExportOdcsCommand() {
  const auto args = std::make_shared<OdcsArguments>();
  return {.name = "export-odcs",
          .summary = "Write a contract of any standard as ODCS",
          .example = "lakepact export-odcs --contract datapackage.json -o package.odcs.yaml",
          .options = {{"--contract", "FILE", "The contract", &args->contract, /*required=*/true},
                      {"-o,--output", "FILE",
                       "A new file, instead of standard output; JSON if it ends in .json",
                       &args->output}},
          .run = [args] { return ExportAsOdcs(*args); }};
}

}  // namespace lakepact::cli
