#include <unistd.h>

#include <csignal>
#include <memory>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/engine/terminal.h"
#include "front/cli/engine_commands.h"
#include "front/cli/output.h"
#include "front/tables/query.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"
#include "support/io/staged_file.h"

namespace lakepact::cli {
namespace {

using app::RowPrinter;

struct QueryArguments {
  app::QueryRequest request;
  VersionArguments version;
  std::string format;
  std::string output;
  std::string memory_limit = "1GiB";
};

RowPrinter::Format ChooseFormat(const QueryArguments& args) {
  const std::string name = args.format.empty()
                               ? AsciiLower(args.output.substr(args.output.rfind('.') + 1))
                               : args.format;
  if (name == "csv") return RowPrinter::Format::kCsv;
  return name == "jsonl" || name == "ndjson" ? RowPrinter::Format::kJsonLines
                                             : RowPrinter::Format::kTable;
}

void QueryToFile(const app::QueryRequest& request, RowPrinter::Format format,
                 const std::string& path) {
  RequireNewFile(path);
  io::StagedFile file(path);
  const auto printer = RowPrinter::Make(format, /*for_terminal=*/false, [&](std::string_view text) {
    file.Write(text);
    return true;
  });
  app::Query(cloud::Storage(), request, *printer);
  if (!file.PlaceIfAbsent()) ThrowTaken(path);
}

Exit ExecuteQuery(const QueryArguments& args) {
  app::QueryRequest request = args.request;
  request.version = ParseVersion(args.version);
  request.memory_limit = ParseMemoryLimit(args.memory_limit);
  request.cancelled = &WatchForInterrupt();
  if (!args.output.empty()) {
    QueryToFile(request, ChooseFormat(args), args.output);
    return Exit::kDone;
  }
  // The signal would end the process with its spill folder still there.
  std::signal(SIGPIPE, SIG_IGN);
  const auto printer =
      RowPrinter::Make(ChooseFormat(args), ::isatty(STDOUT_FILENO) != 0, PrintWhileRead);
  app::Query(cloud::Storage(), request, *printer);
  return Exit::kDone;
}

}  // namespace

Command QueryCommand() {
  const auto args = std::make_shared<QueryArguments>();
  return {
      .name = kQuery.name,
      .summary = kQuery.summary,
      .example = "lakepact query \"SELECT status, count(*) FROM sales.orders GROUP BY ALL\"",
      .options = {{"sql", "SQL", "One SELECT in DuckDB's dialect, FROM DB.NAME or iceberg('PATH')",
                   &args->request.sql, /*required=*/true},
                  WarehouseOption(args->request.warehouse),
                  {.names = "--format",
                   .placeholder = "table|csv|jsonl",
                   .help = "The form of the rows (default: by OUT's extension, or table)",
                   .target = &args->format,
                   .choices = {"table", "csv", "jsonl"}},
                  {"-o,--output", "OUT", "A new file to write instead of standard output",
                   &args->output},
                  {"--snapshot", "ID", "Read the tables at this snapshot", &args->version.snapshot},
                  {"--tag", "NAME", "Read the tables at this tag", &args->version.tag},
                  {"--as-of", "TIME", "Read the tables as they were then (UTC by default)",
                   &args->version.as_of},
                  {"--memory-limit", "SIZE",
                   "Sorts and joins spill to TMPDIR beyond this (default 1GiB)",
                   &args->memory_limit}},
      .run = [args] { return ExecuteQuery(*args); }};
}

}  // namespace lakepact::cli
