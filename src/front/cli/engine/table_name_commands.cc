// The commands that remove a table, or give its rows another name.

#include <fmt/format.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/engine/terminal.h"
#include "front/cli/output.h"
#include "front/tables/table_copy.h"
#include "front/tables/table_drop.h"
#include "front/tables/table_rename.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct DropArguments {
  TableArguments common;
  app::DropRequest request;
};

Exit Drop(const DropArguments& args) {
  app::DropRequest request = args.request;
  request.table = args.common.table;
  const app::DropReport report = app::DropTable(cloud::Storage(), request);
  if (args.common.json()) {
    PrintJson(ToJson(report));
  } else {
    PrintResult(RenderText(report));
  }
  if (report.dropped || report.removed.empty()) return Exit::kDone;
  throw Error(codes::kInvalidArgument, "nothing was removed, since a drop cannot be undone",
              "to go ahead, repeat the command with --yes");
}

Exit PrintTransfer(const app::TransferReport& report, const Diagnostics& findings,
                   const TableArguments& args, std::string summary) {
  if (report.quarantine) summary += "\nQuarantine: " + Printable(*report.quarantine);
  const Json details = DetailsOf(report);
  return PrintCommitReport(report.commit, findings, args.format, summary, &details);
}

struct RenameArguments {
  TableArguments common;
  std::string to;
};

Exit Rename(const RenameArguments& args) {
  Diagnostics findings;
  const app::TransferReport report =
      app::RenameTable(cloud::Storage(), args.common.table, args.to, findings);
  const std::string from = Printable(report.from);
  const std::string to = Printable(report.commit.table);
  return PrintTransfer(report, findings, args.common,
                       report.commit.committed
                           ? fmt::format("Renamed {} to {}.", from, to)
                           : fmt::format("{} was renamed to {} before.", from, to));
}

struct CopyArguments {
  TableArguments common;
  app::CopyRequest request;
  std::string memory_limit = "1GiB";
};

std::string SummarizeCopy(const app::TransferReport& report) {
  const std::string from = Printable(report.from);
  const std::string to = Printable(report.commit.table);
  if (!report.commit.committed) return fmt::format("{} is a copy of {} already.", to, from);
  const int64_t dropped = report.commit.counts.at(1).second;
  return fmt::format(
      "Copied {} from {} to {}{}.", Counted(report.commit.counts.at(0).second, "row"), from, to,
      dropped == 0 ? "" : fmt::format(", and left out {}", Counted(dropped, "older row")));
}

Exit Copy(const CopyArguments& args) {
  app::CopyRequest request = args.request;
  request.table = args.common.table;
  request.memory_limit = ParseMemoryLimit(args.memory_limit);
  request.cancelled = &WatchForInterrupt();
  Diagnostics findings;
  const app::TransferReport report = app::CopyTable(cloud::Storage(), request, findings);
  const bool has_failed = findings.has_errors() && !report.commit.publishing_failed;
  return PrintTransfer(report, findings, args.common,
                       has_failed ? "Nothing was copied." : SummarizeCopy(report));
}

Option NewNameOption(std::string& name) {
  return {"new-name", "DB.NAME", "The new name, in the same warehouse", &name, /*required=*/true};
}

}  // namespace

Command TableDropCommand() {
  const auto args = std::make_shared<DropArguments>();
  app::DropRequest& drop = args->request;
  return {
      .name = "drop",
      .summary = "Remove a table with its history, its quarantine and its Iceberg view",
      .example = "lakepact table drop sales.orders --yes",
      .options = TableOptions(
          args->common,
          {{"--yes", "", "Go ahead; without it, only list what would be removed", &drop.confirmed},
           {"--if-exists", "", "Succeed if there is no such table", &drop.if_exists}}),
      .run = [args] { return Drop(*args); }};
}

Command TableRenameCommand() {
  const auto args = std::make_shared<RenameArguments>();
  return {.name = "rename",
          .summary = "Give a table and its quarantine another name",
          .example = "lakepact table rename sales.orders archive.orders",
          .options = TableOptions(args->common, {NewNameOption(args->to)}),
          .run = [args] { return Rename(*args); }};
}

Command TableCopyCommand() {
  const auto args = std::make_shared<CopyArguments>();
  app::CopyRequest& copy = args->request;
  return {
      .name = "copy",
      .summary = "Copy a table, with the same key and partitions or with others",
      .example = "lakepact table copy sales.orders sales.by_country --partition-by country",
      .options = TableOptions(
          args->common,
          {NewNameOption(copy.to),
           {"--primary-key", "A,B", "The key of the copy", &copy.layout.primary_key},
           {"--no-primary-key", "", "Make the copy an append table", &copy.no_primary_key},
           {"--partition-by", "A,B",
            "The partition columns of the copy, or periods of them such as month(A)",
            &copy.layout.partition_by},
           {"--no-partitions", "", "Give the copy no partitions", &copy.no_partitions},
           {"--order-by", "COLUMN", "The column whose greatest value marks a key's newest row",
            &copy.order_by},
           {"--deduplicate", "", "If rows share the new key, keep the newest instead of stopping",
            &copy.deduplicate},
           {"--option", "KEY=VALUE", "A table option of the copy, such as bucket",
            &copy.layout.options},
           {"--memory-limit", "SIZE",
            "Beyond this much memory, use temporary files in TMPDIR (default 1GiB)",
            &args->memory_limit}}),
      .run = [args] { return Copy(*args); }};
}

}  // namespace lakepact::cli
