#include <memory>

#include "contract/load.h"
#include "front/cli/core/commands.h"
#include "front/cli/output.h"
#include "front/contracts/schema_export.h"

namespace lakepact::cli {
namespace {

struct ExportArguments {
  std::string contract;
  std::string asset;
  std::string format;
  std::string profile;
  std::string output;
};

Exit Export(const ExportArguments& args) {
  const schema_export::Target& target = schema_export::FindTarget(args.format, args.profile);
  const Document contract = contract::ReadDocument(LocalFileSystem(), args.contract);
  Diagnostics findings;
  const std::optional<std::string> schema =
      app::ExportSchema(contract, args.asset, target, findings);
  PrintFindings(findings, &contract);
  if (!schema) return Exit::kFindings;
  WriteOutput(args.output, *schema);
  return Exit::kDone;
}

Command ExportCommand() {
  const auto args = std::make_shared<ExportArguments>();
  return {
      .name = "export",
      .summary = "Write an asset's schema for Iceberg, Paimon, Avro, Hudi, Spark or Delta",
      .example = "lakepact schema export orders.odcs.yaml --output-format avro --profile hudi",
      .options = {{"contract", "FILE", "The contract", &args->contract, /*required=*/true},
                  {"--output-format", "iceberg-json|paimon-json|avro|spark-json",
                   "The schema's format", &args->format, /*required=*/true},
                  {"--profile", "hudi|delta",
                   "Refuse what an engine cannot take: hudi (with avro) "
                   "or delta (with spark-json)",
                   &args->profile},
                  {"--asset", "NAME", "The asset, if the contract has several", &args->asset},
                  {"-o,--output", "FILE", "A new file, instead of standard output", &args->output}},
      .run = [args] { return Export(*args); }};
}

Command FormatsCommand() {
  const auto format = std::make_shared<std::string>("text");
  return {.name = "formats",
          .summary = "List the formats and profiles of schema export",
          .example = "lakepact schema formats --format json",
          .options = {{.names = "--format",
                       .placeholder = "text|json",
                       .help = "The form of the list",
                       .target = format.get(),
                       .choices = {"text", "json"}}},
          .run = [format] {
            PrintResult(*format == "json" ? app::SchemaFormatsJson() : app::SchemaFormatsText());
            return Exit::kDone;
          }};
}

}  // namespace

Command SchemaCommand() {
  return {.name = "schema",
          .summary = "Export a contract's schema",
          .example = "lakepact schema export orders.odcs.yaml --output-format iceberg-json",
          .subcommands = {ExportCommand(), FormatsCommand()}};
}

}  // namespace lakepact::cli
