#include <fmt/format.h>
#include <memory>

#include "contract/load.h"
#include "formats/format.h"
#include "front/cli/engine/commands.h"
#include "front/cli/engine/follow_loop.h"
#include "front/cli/engine/report_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/engine/terminal.h"
#include "front/cli/engine/text_arguments.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/reports/failed_rows_file.h"
#include "run/all_assets.h"
#include "run/notify/notifier.h"
#include "run/run.h"
#include "sinks/all/connectors.h"
#include "sources/connectors/connectors.h"
#include "support/base/number.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct RunArguments {
  app::RunRequest request;
  std::string contract;
  ReportOutput output;
  std::string memory_limit = "1GiB";
  std::string max_quarantined;
  std::string failed_rows;
  bool follows = false;
  app::FollowOptions follow;
};

std::vector<Option> CheckOptions(RunArguments& args) {
  app::CheckRequest& check = args.request.check;
  return {
      {"--contract", "FILE", "The contract, in YAML or JSON", &args.contract, /*required=*/true},
      {"--source", "PATH", source::DescribeLocations(), &check.sources},
      {"--source-format", formats::JoinNames("|"),
       "The format of standard input, or of files without a known extension", &check.source_format},
      {"--server", "NAME",
       "Which of the contract's servers to read (default: the production one, else the first)",
       &check.server},
      {"--warehouse", "DIR", "Where the tables are (default ./warehouse)", &check.warehouse},
      {"--asset", "NAME",
       "Which asset (table) of the contract to use (default: the one named like the contract, else "
       "the first)",
       &check.asset},
      {"--all-assets", "",
       "Use every asset of the contract; --source ASSET=PATH gives each its data",
       &check.all_assets},
      {"--var", "NAME=VALUE", "The value of a variable in the contract", &check.variables},
      {"--mask", "COLUMN=STRATEGY",
       "Give a column another mask: none, redact, nullify, hash, partial or encrypt", &check.masks},
      {"--op-column", "NAME",
       "The column that says whether a row is an insert (I), an update (U) or a delete (D)",
       &check.op_column},
      {"--order-by", "COLUMN", "The column that says which change to a key is the newest",
       &check.order_by},
      {"--skip-rule", "NAME", "Do not run this rule", &check.skip_rules},
      {"--memory-limit", "SIZE",
       "Beyond this much memory, use temporary files in TMPDIR (default 1GiB)", &args.memory_limit},
      args.output.FormatFlag(),
      args.output.FileFlag(),
  };
}

std::vector<Option> RunOptions(RunArguments& args) {
  app::RunRequest& run = args.request;
  return {
      {"--table", "DB.NAME", "The target (default: default.<the asset's physical name>)",
       &run.table},
      {"--strategy", "append|overwrite|merge|scd2",
       "Add the rows, replace their partitions, update by key, or keep each version (default: "
       "merge if there is a primary key, else append)",
       &run.strategy},
      {"--target-format", sink::ConnectorNames(), "Write a table (the default), or plain files",
       &run.target_format},
      {"--option", "KEY=VALUE", "A table option, such as metadata.iceberg.storage", &run.options},
      {"--partition", "KEY=VALUE",
       "The partition that holds all the rows, and that an overwrite replaces", &run.partition},
      {"--max-quarantined", "PERCENT",
       "Commit nothing above this share of bad rows (default: 50 once ten rows are bad, 10 for an "
       "overwrite, no limit for a replay)",
       &args.max_quarantined},
      {"--allow-empty", "", "Let an overwrite run on an empty input", &run.allow_empty},
      {"--allow-shrink", "",
       "Let an overwrite leave half or fewer of the rows of a partition or the table",
       &run.allow_shrink},
      {"--file-order", "names|times",
       "Whether names or modification times order the files of a merge, where the two disagree",
       &run.file_order},
      {"--load-mode", "full|incremental",
       "Load everything, or only what is new (default: the contract's, else full)", &run.load_mode},
      {"--replay", "", "Read the quarantined rows again from their sources", &run.replay},
      {"--run-id", "ID", "Name the run, so that repeating it commits at most once", &run.run_id},
      {"--dry-run", "", "Say what the run would read and change, and write nothing", &run.dry_run},
      {"--follow", "", "Keep loading what is new, until SIGTERM or Ctrl-C", &args.follows},
      {"--interval", "TIME", "With --follow: the time between commits (default 5s)",
       &args.follow.interval},
      {"--commit-size", "SIZE",
       "With --follow: commit sooner once this much input has gathered, and take a backlog of "
       "files "
       "in commits of this size (default 256MiB)",
       &args.follow.commit_size},
      {"--metrics-file", "FILE", "Keep Prometheus metrics in this file", &run.metrics_file},
      {"--metrics-port", "[IP:]PORT",
       "With --follow: serve Prometheus metrics on this port (default IP: 127.0.0.1)",
       &args.follow.metrics_port},
  };
}

double ParsePercent(std::string_view text) {
  const std::optional<Number> number =
      Number::Parse(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
  if (number && number->sign() >= 0 && number->ToDouble() <= 100) return number->ToDouble();
  throw Error(codes::kInvalidArgument, fmt::format("--max-quarantined does not take \"{}\"", text),
              "give a percentage from 0 to 100");
}

app::RunRequest ParseRequest(const RunArguments& args) {
  app::RunRequest request = args.request;
  request.check.memory_limit = ParseMemoryLimit(args.memory_limit);
  if (!args.max_quarantined.empty()) request.max_quarantined = ParsePercent(args.max_quarantined);
  return request;
}

Document ReadContract(const RunArguments& args, bool commit) {
  try {
    return contract::ReadDocument(cloud::Storage(), args.contract);
  } catch (const Error& error) {
    if (commit && !args.request.dry_run) notify::TellOfUnreadContract(args.contract, error);
    throw;
  }
}

Exit ExecuteFollow(const RunArguments& args) {
  const std::string& format = args.output.format();
  if (args.output.has_files() || (format != "text" && format != "json")) {
    throw Error(codes::kInvalidArgument, "--follow writes no report, but a line for each commit",
                "leave out --report, and pass --format text or json");
  }
  app::Follower follower(cloud::Storage(), ReadContract(args, /*commit=*/true), ParseRequest(args),
                         args.follow);
  return Follow(follower, format == "json");
}

void RefuseFollowFlags(const app::FollowOptions& options) {
  const auto refuse = [](const std::string& value, std::string_view flag) {
    if (value.empty()) return;
    throw Error(codes::kInvalidArgument, fmt::format("{} is only for --follow", flag),
                "add --follow, or leave it out");
  };
  refuse(options.interval, "--interval");
  refuse(options.commit_size, "--commit-size");
  refuse(options.metrics_port, "--metrics-port");
}

Exit ExecuteRun(const RunArguments& args, bool commit) {
  if (args.follows) return ExecuteFollow(args);
  RefuseFollowFlags(args.follow);
  args.output.CheckFiles();
  const Document contract = ReadContract(args, commit);
  Diagnostics findings;
  app::AssetReports result;
  try {
    app::RunRequest request = ParseRequest(args);
    request.check.cancelled = &WatchForInterrupt();
    request.check.progress = NewProgressBar();
    if (!args.failed_rows.empty()) {
      result =
          app::CheckToFile(cloud::Storage(), contract, request.check, args.failed_rows, findings);
    } else if (request.check.all_assets) {
      result = app::ForAllAssets(cloud::Storage(), contract, request, commit, findings);
    } else if (commit) {
      result.reports = {app::Run(cloud::Storage(), contract, request, findings)};
    } else {
      result = app::CheckAssets(cloud::Storage(), contract, request.check, findings);
    }
  } catch (const Error&) {
    PrintFindings(findings, &contract);
    throw;
  }
  const Exit exit = args.output.Deliver(std::move(result.reports), findings, contract);
  return result.has_failure ? Exit::kCouldNotRun : exit;
}

}  // namespace

Command CheckCommand() {
  const auto args = std::make_shared<RunArguments>();
  std::vector<Option> options = CheckOptions(*args);
  options.push_back({"--table", "DB.NAME", "Check this stored table, in place of a source",
                     &args->request.check.stored_table});
  options.push_back(
      {"--failed-rows", "FILE",
       "Write the rows that a run would quarantine, masked, to a .csv or .parquet file",
       &args->failed_rows});
  return {.name = kCheck.name,
          .summary = kCheck.summary,
          .example = "lakepact check --contract orders.odcs.yaml --source orders.csv",
          .options = WithTextOptions(std::move(options), args->request.check.text),
          .run = [args] { return ExecuteRun(*args, /*commit=*/false); }};
}

Command RunCommand() {
  const auto args = std::make_shared<RunArguments>();
  std::vector<Option> options = CheckOptions(*args);
  options.append_range(RunOptions(*args));
  return {.name = kRun.name,
          .summary = kRun.summary,
          .example = "lakepact run --contract orders.odcs.yaml --source landing/ --warehouse lake",
          .options = WithTextOptions(std::move(options), args->request.check.text),
          .run = [args] { return ExecuteRun(*args, /*commit=*/true); }};
}

}  // namespace lakepact::cli
