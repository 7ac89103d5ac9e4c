#include <memory>
#include <nlohmann/json.hpp>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/tables/status.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct StatusArguments {
  TableArguments common;
  bool notifies = false;
};

Exit ExecuteStatus(const StatusArguments& args) {
  Diagnostics findings;
  Json report;
  try {
    report = app::WarehouseStatus(cloud::Storage(), args.common.table.warehouse, args.notifies,
                                  findings);
  } catch (const Error&) {
    PrintFindings(findings, nullptr);
    throw;
  }
  PrintFindings(findings, nullptr);
  args.common.json() ? PrintJson(report) : PrintResult(app::WarehouseStatusText(report));
  return report["well"].get<bool>() ? Exit::kDone : Exit::kFindings;
}

}  // namespace

Command StatusCommand() {
  const auto args = std::make_shared<StatusArguments>();
  return {.name = kStatus.name,
          .summary = kStatus.summary,
          .example = "lakepact status --warehouse lake",
          .options = {WarehouseOption(args->common.table.warehouse),
                      {"--notify", "",
                       "If a table is unwell, call the webhook that LAKEPACT_WEBHOOK_URL names",
                       &args->notifies},
                      FormatOption(args->common.format)},
          .run = [args] { return ExecuteStatus(*args); }};
}

}  // namespace lakepact::cli
