#include <memory>

#include "formats/format.h"
#include "front/cli/engine/commands.h"
#include "front/cli/engine/terminal.h"
#include "front/cli/engine/text_arguments.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/tables/init.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

Exit ExecuteInit(const app::InitRequest& args) {
  Diagnostics findings;
  std::string text;
  {
    // The progress bar goes with the request, before anything is printed.
    app::InitRequest request = args;
    request.progress = NewProgressBar();
    text = DraftContract(cloud::Storage(), request, findings);
  }
  WriteOutput(args.output, text);
  PrintFindings(findings, nullptr);
  return Exit::kDone;
}

}  // namespace

Command InitCommand() {
  const auto args = std::make_shared<app::InitRequest>();
  return {
      .name = kInit.name,
      .summary = kInit.summary,
      .example = "lakepact init --from orders.csv -o draft.odcs.yaml",
      .options = WithTextOptions(
          {{"--from", "PATH", "A file, folder or glob: " + formats::JoinNames(", "), &args->sources,
            /*required=*/true},
           {"--name", "NAME",
            "The name of the contract and its table (default: the first source's)", &args->name},
           {"-o,--output", "FILE", "A new YAML or JSON file (default: standard output)",
            &args->output}},
          args->text),
      .run = [args] { return ExecuteInit(*args); }};
}

}  // namespace lakepact::cli
