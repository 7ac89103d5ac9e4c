#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_json.h"
#include "front/tables/warehouse_purge.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct PurgeArguments : TableArguments {
  std::string where;
  bool all_tables = false;
  app::PurgeOptions options;
};

// Such as `snapshots 2 to 5, 9`.
std::string SnapshotRanges(const std::vector<int64_t>& ids) {
  if (ids.empty()) return "no snapshot";
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(ids[first])
                                   : fmt::format("{} to {}", ids[first], ids[last]));
  }
  return fmt::format("snapshot{} {}", ids.size() == 1 ? "" : "s", fmt::join(ranges, ", "));
}

std::string Describe(const app::PurgedPlace& place, bool dry_run) {
  std::string tags;
  for (const std::string& tag : place.result.tags) tags += ", the tag " + Printable(tag);
  return fmt::format(
      "{}: {} {}; history {}: {}{}\n", Printable(place.name), dry_run ? "would remove" : "removed",
      Counted(place.result.rows, "current row"), dry_run ? "that would be lost" : "lost",
      SnapshotRanges(place.result.snapshots), tags);
}

std::string Describe(const app::PurgeReport& report, bool dry_run) {
  std::string text = Describe(report.table, dry_run);
  for (const app::PurgedPlace& place : report.quarantines) text += Describe(place, dry_run);
  return text;
}

std::string Conclude(int64_t files_deleted, bool has_errors, bool dry_run) {
  if (dry_run) {
    return has_errors ? "Nothing was changed. The purge would NOT be complete."
                      : "Nothing was changed.";
  }
  return fmt::format("Deleted {}. The purge is {}.", Counted(files_deleted, "file"),
                     has_errors ? "NOT complete" : "complete");
}

Exit PurgeOne(const PurgeArguments& args, const sql::ConditionParts& condition) {
  const bool dry_run = args.options.dry_run;
  Diagnostics findings;
  const app::PurgeReport report =
      PurgeTable(cloud::Storage(), args.table, condition, args.options, findings);
  const Json details = DetailsOf(report, dry_run);
  const bool falls_short = dry_run ? findings.has_errors() : !report.complete;
  return PrintCommitReport(
      report.commit, findings, args.format,
      Describe(report, dry_run) + Conclude(report.files_deleted, falls_short, dry_run), &details);
}

Exit PurgeAll(const PurgeArguments& args, const sql::ConditionParts& condition) {
  const bool dry_run = args.options.dry_run;
  Diagnostics findings;
  const app::WarehousePurge purge =
      PurgeAllTables(cloud::Storage(), args.table.warehouse, condition, args.options, findings);
  std::string text;
  int64_t files = 0;
  for (const auto& [report, own] : purge.tables) {
    text += Describe(report, dry_run);
    if (own.has_errors()) text += Printable(report.commit.table) + ": NOT complete\n";
    files += report.files_deleted;
  }
  for (const std::string& name : purge.skipped) {
    text += Printable(name) + ": skipped, since it lacks a column of the condition\n";
  }
  const bool falls_short = findings.has_errors() || purge.is_behind;
  if (args.json()) {
    PrintJson(WarehousePurgeJson(purge, dry_run, findings));
  } else {
    PrintResult(text + Conclude(files, falls_short, dry_run) + "\n");
  }
  PrintFindings(findings, nullptr);
  if (purge.is_behind) return Exit::kBehind;
  return falls_short ? Exit::kFindings : Exit::kDone;
}

Exit Purge(const PurgeArguments& args) {
  if (args.all_tables != args.table.name.empty()) {
    throw Error(codes::kInvalidArgument,
                args.all_tables ? "--all-tables takes no table's name" : "no table is named",
                "name one table, or pass --all-tables");
  }
  const sql::ConditionParts condition = sql::SplitCondition(args.where);
  return args.all_tables ? PurgeAll(args, condition) : PurgeOne(args, condition);
}

}  // namespace

Command TablePurgeCommand() {
  const auto args = std::make_shared<PurgeArguments>();
  std::vector<Option> options = TableOptions(
      *args,
      {{"--where", "SQL", "An SQL condition that selects the rows to erase, by their real values",
        &args->where,
        /*required=*/true},
       {"--all-tables", "", "Purge every table that has the condition's columns",
        &args->all_tables},
       {"--erase-untested", "", "Also erase the quarantined rows that cannot be tested",
        &args->options.erase_untested},
       {"--dry-run", "", "Report what would be erased, and change nothing",
        &args->options.dry_run}});
  options.front().required = false;
  return {.name = "purge",
          .summary = "Erase rows for good: from the table, its history, tags and quarantines",
          .example = "lakepact table purge sales.orders --where \"order_id = 1002\"",
          .options = std::move(options),
          .run = [args] { return Purge(*args); }};
}

}  // namespace lakepact::cli
