#include <memory>

#include "contract/writer/odcs_writer.h"
#include "formats/format.h"
#include "front/cli/engine/commands.h"
#include "front/cli/engine/terminal.h"
#include "front/cli/engine/text_arguments.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/tables/init.h"
#include "support/base/node_writer.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct InitArguments {
  std::vector<std::string> sources;
  app::TextFlags text;
  std::string output;
};

Exit ExecuteInit(const InitArguments& args) {
  Diagnostics findings;
  const Node document = contract::odcs::WriteContract(
      app::InferContract(cloud::Storage(), args.sources, args.text, NewProgressBar(), findings));
  const bool as_json = AsciiLower(args.output).ends_with(".json");
  WriteOutput(args.output, as_json ? WriteJson(document) : WriteYaml(document));
  PrintFindings(findings, nullptr);
  return Exit::kDone;
}

}  // namespace

Command InitCommand() {
  const auto args = std::make_shared<InitArguments>();
  return {.name = kInit.name,
          .summary = kInit.summary,
          .example = "lakepact init --from orders.csv -o draft.odcs.yaml",
          .options = WithTextOptions(
              {{"--from", "PATH", "A file, folder or glob: " + formats::JoinNames(", "),
                &args->sources, /*required=*/true},
               {"-o,--output", "FILE", "A new YAML or JSON file (default: standard output)",
                &args->output}},
              args->text),
          .run = [args] { return ExecuteInit(*args); }};
}

}  // namespace lakepact::cli
