#include <fmt/format.h>
#include <map>
#include <memory>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/tables/table_compact.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct CompactArguments {
  TableArguments common;
  bool full = false;
};

std::string CompactionSummary(const app::CommitReport& report, bool full) {
  if (!report.committed) {
    return fmt::format("Nothing to compact in {}.{}", Printable(report.table),
                       full ? "" : " Use --full to compact what is not yet due.");
  }
  const std::map<std::string, int64_t> counts(report.counts.begin(), report.counts.end());
  return fmt::format(
      "Compacted {}. Files: {} rewritten as {}, {} moved up. Hidden rows dropped: {}.",
      Printable(report.table), counts.at("files_removed"), counts.at("files_written"),
      counts.at("files_moved"), counts.at("rows_dropped"));
}

Exit Compact(const CompactArguments& args) {
  Diagnostics findings;
  const app::CommitReport report =
      app::CompactTable(cloud::Storage(), args.common.table, args.full, findings);
  return PrintCommitReport(report, findings, args.common.format,
                           CompactionSummary(report, args.full));
}

}  // namespace

Command TableCompactCommand() {
  const auto args = std::make_shared<CompactArguments>();
  return {
      .name = "compact",
      .summary = "Merge small files, and drop the rows that newer versions hide",
      .example = "lakepact table compact sales.orders --full",
      .options = TableOptions(
          args->common, {{"--full", "", "Compact everything, not only what is due", &args->full}}),
      .run = [args] { return Compact(*args); }};
}

}  // namespace lakepact::cli
