#include <fmt/format.h>
#include <memory>
#include <nlohmann/json.hpp>

#include "contract/load.h"
#include "formats/format.h"
#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/engine/terminal.h"
#include "front/cli/engine/text_arguments.h"
#include "front/cli/output.h"
#include "front/reports/report_text.h"
#include "front/tables/table_json.h"
#include "front/tables/table_write.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

std::vector<Option> WithLayoutOptions(std::vector<Option> options, app::TableLayout& layout) {
  options.insert(options.end(),
                 {{"--primary-key", "A,B", "The key of a new table, which then takes merges",
                   &layout.primary_key},
                  {"--partition-by", "A,B",
                   "The partition columns of a new table; a timestamp goes by its day, unless it "
                   "is written as hour(A), month(A), year(A) or value(A)",
                   &layout.partition_by},
                  {"--option", "KEY=VALUE", "A table option, such as bucket", &layout.options}});
  return options;
}

std::string CountRows(const app::CommitReport& report) {
  const int64_t rows = report.counts.at(0).second;
  return fmt::format("{} row{}", rows, rows == 1 ? "" : "s");
}

struct CreateArguments {
  TableArguments common;
  app::CreateRequest request;
  std::string contract;
};

Exit Create(const CreateArguments& args) {
  app::CreateRequest request = args.request;
  request.table = args.common.table;
  std::optional<Document> contract;
  if (!args.contract.empty()) {
    request.contract = &contract.emplace(contract::ReadDocument(cloud::Storage(), args.contract));
  }
  Diagnostics findings;
  const app::CommitReport report = app::CreateTable(cloud::Storage(), request, findings);
  if (!report.committed) {
    PrintFindings(findings, request.contract);
    return Exit::kFindings;
  }
  return PrintCommitReport(report, findings, args.common.format,
                           fmt::format("Created {}.", Printable(report.table)));
}

struct WriteArguments {
  TableArguments common;
  app::WriteRequest request;
  std::string memory_limit = "1GiB";
};

Exit Write(const WriteArguments& args) {
  Diagnostics findings;
  app::WriteReport report;
  {
    // The progress bar goes with the request, before anything is printed.
    app::WriteRequest request = args.request;
    request.table = args.common.table;
    request.memory_limit = ParseMemoryLimit(args.memory_limit);
    request.cancelled = &WatchForInterrupt();
    request.progress = NewProgressBar();
    report = app::WriteTable(cloud::Storage(), request, findings);
  }
  const std::string table = Printable(report.commit.table);
  std::string summary = fmt::format("Nothing was written to {}.", table);
  if (report.commit.committed) {
    summary = fmt::format("Wrote {} to {}.", CountRows(report.commit), table);
  } else if (report.already_committed) {
    summary = fmt::format("This {} was committed to {} before.",
                          args.request.run_id.empty() ? "input" : "run id", table);
  }
  const Json details = DetailsOf(report);
  if (!report.partitions.empty()) {
    summary += "\n" + pipeline::RenderText(report.partitions);
    summary.pop_back();
  }
  return PrintCommitReport(report.commit, findings, args.common.format, summary, &details);
}

struct DeleteArguments {
  TableArguments common;
  std::string where;
};

Exit Delete(const DeleteArguments& args) {
  Diagnostics findings;
  const app::CommitReport report =
      app::DeleteFromTable(cloud::Storage(), args.common.table, args.where, findings);
  return PrintCommitReport(
      report, findings, args.common.format,
      fmt::format("Deleted {} from {}.", CountRows(report), Printable(report.table)));
}

}  // namespace

Command TableCreateCommand() {
  const auto args = std::make_shared<CreateArguments>();
  app::CreateRequest& create = args->request;
  std::vector<Option> options = {
      {"--columns", "LIST", "Names and types, as in \"id BIGINT NOT NULL, tags ARRAY<STRING>\"",
       &create.columns},
      {"--from", "DATA", "Take the columns from a file, folder or glob", &create.sources},
      {"--contract", "FILE", "Take the columns, key and partitions from a contract",
       &args->contract},
      {"--asset", "NAME", "Which of the contract's tables to use", &create.asset}};
  return {.name = "create",
          .summary = "Create an empty table",
          .example =
              "lakepact table create sales.totals --columns \"id BIGINT, total DOUBLE\" "
              "--primary-key id",
          .options = TableOptions(
              args->common,
              WithTextOptions(WithLayoutOptions(std::move(options), create.layout), create.text)),
          .run = [args] { return Create(*args); }};
}

Command TableWriteCommand() {
  const auto args = std::make_shared<WriteArguments>();
  app::WriteRequest& write = args->request;
  std::vector<Option> options = {
      {"--source", "PATH", "A file, folder or glob: " + formats::JoinNames(", "), &write.sources,
       /*required=*/true},
      {"--strategy", "append|overwrite|merge",
       "Add the rows, replace their partitions, or update by key (default: merge if there is a "
       "key, else append)",
       &write.strategy},
      {"--partition", "KEY=VALUE", "The partition of all the rows, which an overwrite replaces",
       &write.partition},
      {"--op-column", "NAME",
       "The column that says whether a row is an insert (I), an update (U) or a delete (D)",
       &write.op_column},
      {"--run-id", "ID", "Name the write, so that repeating it commits at most once",
       &write.run_id},
      {"--allow-empty", "", "Let an overwrite run on an empty input", &write.allow_empty},
      {"--allow-shrink", "",
       "Let an overwrite leave half or fewer of the rows of a partition or the table",
       &write.allow_shrink},
      {"--memory-limit", "SIZE",
       "Beyond this much memory, use temporary files in TMPDIR (default 1GiB)",
       &args->memory_limit}};
  return {.name = "write",
          .summary = "Write rows to a table without a contract, creating it if need be",
          .example = "lakepact table write raw.orders --source orders.csv --primary-key order_id",
          .options = TableOptions(
              args->common,
              WithTextOptions(WithLayoutOptions(std::move(options), write.layout), write.text)),
          .run = [args] { return Write(*args); }};
}

Command TableDeleteCommand() {
  const auto args = std::make_shared<DeleteArguments>();
  return {.name = "delete",
          .summary = "Delete the rows that match a condition",
          .example = "lakepact table delete sales.orders --where \"status = 'cancelled'\"",
          .options = TableOptions(
              args->common, {{"--where", "SQL", "An SQL condition that selects the rows to delete",
                              &args->where, /*required=*/true}}),
          .run = [args] { return Delete(*args); }};
}

}  // namespace lakepact::cli
