#include <fmt/format.h>
#include <fmt/ranges.h>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_maintain.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct MaintainArguments : TableArguments {
  app::MaintainRequest request;
  std::string automatic;
};

std::vector<std::string> StepsOf(const app::MaintainedTable& table, bool dry_run) {
  std::vector<std::string> steps;
  const auto add = [&](const char* did, const char* would, const std::string& what) {
    steps.push_back(fmt::format("{} {}", dry_run ? would : did, what));
  };
  const auto count = [&](const char* did, const char* would, int64_t number, const char* noun) {
    if (number > 0) add(did, would, Counted(number, noun));
  };
  for (const std::string& reader : table.released) {
    add("released", "would release", "the holds of " + Printable(reader));
  }
  count("expired", "would expire", std::ssize(table.expired.snapshots), "snapshot");
  count("removed", "would remove", table.expired.orphans, "leftover");
  count("compacted", "would compact", table.files_compacted, "file");
  count("packed", "would pack", table.records_packed, "record");
  if (table.view_was_behind && !table.failed && !table.commit.publishing_failed) {
    add("caught", "would catch", "its view up");
  }
  if (!table.expired.snapshots.empty() || table.expired.orphans > 0) {
    add("deleted", "would delete",
        fmt::format("{} of {}", Counted(table.files_deleted, "file"),
                    Counted(table.bytes_deleted, "byte")));
  }
  return steps;
}

std::string DescribeMaintained(const app::MaintainedTable& table,
                               const app::MaintainRequest& request) {
  std::vector<std::string> steps = StepsOf(table, request.dry_run);
  if (table.failed) steps.emplace_back("NOT complete");
  if (steps.empty()) steps.emplace_back("nothing is due");
  std::string state;
  if (request.automatic && !table.failed) {
    state = fmt::format("; automatic upkeep {} {}", request.dry_run ? "would be" : "is",
                        table.automatic ? "on" : "off");
  } else if (!table.automatic && !table.failed) {
    state = "; it keeps all of its history until --automatic on";
  }
  return fmt::format("{}: {}{}\n", Printable(table.commit.table), fmt::join(steps, ", "), state);
}

Exit Maintain(const MaintainArguments& args) {
  app::MaintainRequest request = args.request;
  if (request.all_tables != args.table.name.empty()) {
    throw Error(codes::kInvalidArgument,
                request.all_tables ? "--all-tables takes no table's name" : "no table is named",
                "name one table, or pass --all-tables");
  }
  request.table = args.table;
  if (!args.automatic.empty()) request.automatic = args.automatic == "on";
  Diagnostics findings;
  const app::MaintainReport report = MaintainTables(cloud::Storage(), request, findings);
  if (args.json()) {
    PrintJson(MaintainJson(report, request.dry_run, findings));
  } else {
    std::string text;
    for (const app::MaintainedTable& table : report.tables) {
      text += DescribeMaintained(table, request);
    }
    for (const std::string& name : report.skipped) {
      text += Printable(name) + ": skipped, since it has a feature that lakepact cannot write\n";
    }
    PrintResult(text.empty() ? "The warehouse has no tables\n" : text);
  }
  PrintFindings(findings, nullptr);
  if (report.has_failed()) return Exit::kCouldNotRun;
  return report.is_behind() ? Exit::kBehind : Exit::kDone;
}

}  // namespace

Command TableMaintainCommand() {
  const auto args = std::make_shared<MaintainArguments>();
  app::MaintainRequest& request = args->request;
  std::vector<Option> options = TableOptions(
      *args, {{"--all-tables", "", "Maintain every table of the warehouse", &request.all_tables},
              {"--automatic",
               "on|off",
               "Say whether the table expires its own history after commits",
               &args->automatic,
               /*required=*/false,
               {"on", "off"}},
              {"--release", "READER", "Stop keeping history for a reader that describe lists",
               &request.release},
              {"--dry-run", "", "Report what is due, and change nothing", &request.dry_run}});
  options.front().required = false;
  return {.name = "maintain",
          .summary = "Do all the upkeep that is due: expiry, leftovers, compaction and views",
          .example = "lakepact table maintain sales.orders --dry-run",
          .options = std::move(options),
          .run = [args] { return Maintain(*args); }};
}

}  // namespace lakepact::cli
