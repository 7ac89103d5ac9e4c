#include <memory>
#include <nlohmann/json.hpp>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_info.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

Exit Print(const TableArguments& args, const Json& report, std::string (*render)(const Json&)) {
  if (args.json()) {
    PrintJson(report);
  } else {
    PrintResult(render(report));
  }
  return Exit::kDone;
}

}  // namespace

Command TableListCommand() {
  const auto args = std::make_shared<TableArguments>();
  return {.name = "list",
          .summary = "List a warehouse's tables",
          .example = "lakepact table list --warehouse lake",
          .options = {WarehouseOption(args->table.warehouse), FormatOption(args->format)},
          .run = [args] {
            return Print(*args, app::ListWarehouse(cloud::Storage(), args->table.warehouse),
                         app::ListWarehouseText);
          }};
}

Command TableDescribeCommand() {
  const auto args = std::make_shared<TableArguments>();
  return {.name = "describe",
          .summary = "Show a table's columns, options, files and Iceberg view",
          .example = "lakepact table describe sales.orders",
          .options = TableOptions(*args),
          .run = [args] {
            return Print(*args, app::DescribeTable(cloud::Storage(), args->table),
                         app::DescribeTableText);
          }};
}

Command TableHistoryCommand() {
  const auto args = std::make_shared<TableArguments>();
  return {.name = "history",
          .summary = "List a table's snapshots",
          .example = "lakepact table history sales.orders",
          .options = TableOptions(*args),
          .run = [args] {
            return Print(*args, app::TableHistory(cloud::Storage(), args->table),
                         app::TableHistoryText);
          }};
}

}  // namespace lakepact::cli
