#include <memory>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/tables/table_plan.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct PlanArguments {
  app::IcebergSource source;
  std::string filter;
  VersionArguments version;
  std::string split_size;
  std::string format = "text";
  bool summary = false;
};

iceberg::ScanOptions ToScanOptions(const PlanArguments& args) {
  iceberg::ScanOptions options;
  if (!args.filter.empty()) options.filter = iceberg::Expression::Parse(args.filter);
  const paimon::Version version = ParseVersion(args.version);
  options.snapshot = {version.snapshot_id, version.tag, version.as_of_millis};
  if (!args.split_size.empty()) {
    options.split_size =
        RequireValue(ParseByteSize(args.split_size), "--split-size", args.split_size,
                     "give a whole number and a unit, such as 128MiB");
  }
  return options;
}

Exit Plan(const PlanArguments& args) {
  constexpr size_t kBufferSize = size_t{64} << 10;
  const app::TablePlan plan = app::PlanTable(cloud::Storage(), args.source, ToScanOptions(args));
  std::string buffer;
  const auto print = [&](std::string_view text) {
    buffer += text;
    if (buffer.size() < kBufferSize) return;
    PrintResult(buffer);
    buffer.clear();
  };
  if (args.format == "json") {
    app::RenderJson(plan, !args.summary, print);
  } else {
    app::RenderText(plan, !args.summary, print);
  }
  PrintResult(buffer);
  return Exit::kDone;
}

Command PlanCommand() {
  const auto args = std::make_shared<PlanArguments>();
  return {
      .name = "plan",
      .summary = "Show the tasks of an Iceberg scan, and how much was pruned",
      .example = "lakepact table plan sales.orders --filter \"country = 'DE' AND amount > 5\"",
      .options =
          {{"table", "TABLE", "DB.NAME, or an Iceberg table's folder or metadata file",
            &args->source.table, /*required=*/true},
           {"--warehouse", "DIR", "Where DB.NAME is (default ./warehouse)",
            &args->source.warehouse},
           {"--filter", "TEXT", "The rows wanted, as in SQL's WHERE", &args->filter},
           {"--snapshot", "ID", "A snapshot other than the current one", &args->version.snapshot},
           {"--tag,--branch", "NAME", "The snapshot of a tag or a branch", &args->version.tag},
           {"--as-of", "TIME", "The snapshot current at this time (UTC by default)",
            &args->version.as_of},
           {"--split-size", "SIZE", "Split larger files at their row groups", &args->split_size},
           {"--relocate", "", "The table was moved or copied here", &args->source.relocate},
           {"--summary", "", "Leave out the list of tasks", &args->summary},
           FormatOption(args->format)},
      .run = [args] { return Plan(*args); }};
}

}  // namespace

Command TableCommand() {
  return {.name = kTable.name,
          .summary = kTable.summary,
          .example = "lakepact table describe sales.orders",
          .subcommands = {TableCreateCommand(), TableWriteCommand(),    TableDeleteCommand(),
                          TableListCommand(),   TableDescribeCommand(), TableHistoryCommand(),
                          TableAlterCommand(),  TableMaintainCommand(), TableCompactCommand(),
                          TableExpireCommand(), TablePurgeCommand(),    TableMaskCommand(),
                          TableTagCommand(),    TableRollbackCommand(), TablePublishCommand(),
                          TableVerifyCommand(), TableRepairCommand(),   TableCopyCommand(),
                          TableRenameCommand(), TableDropCommand(),     PlanCommand()}};
}

}  // namespace lakepact::cli
