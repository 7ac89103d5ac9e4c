#include <fmt/format.h>
#include <fmt/ranges.h>
#include <memory>
#include <nlohmann/json.hpp>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_json.h"
#include "front/tables/table_upkeep.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct AlterArguments : TableArguments {
  app::AlterRequest request;
};

struct TagArguments : TableArguments {
  std::string name;
  VersionArguments version;
  bool remove = false;
};

struct ExpireArguments : TableArguments {
  std::string keep;
  std::string older_than;
  bool orphans = false;
  bool dry_run = false;
};

std::string Snapshots(const std::vector<int64_t>& ids) {
  if (ids.empty()) return "no snapshot";
  if (ids.size() == 1) return fmt::format("snapshot {}", ids.front());
  return fmt::format("snapshots {} to {}", ids.front(), ids.back());
}

Exit Alter(const AlterArguments& args) {
  Diagnostics findings;
  const app::CommitReport report = AlterTable(cloud::Storage(), args.table, args.request, findings);
  return PrintCommitReport(
      report, findings, args.format,
      fmt::format("{} {} schema {}", Printable(report.table),
                  report.committed ? "now has" : "keeps", report.counts.front().second));
}

Exit PrintTags(const TagArguments& args) {
  const Json report = TagsJson(args.table, ListTags(cloud::Storage(), args.table));
  if (args.json()) {
    PrintJson(report);
    return Exit::kDone;
  }
  std::string text;
  for (const Json& tag : report["tags"]) {
    text += fmt::format("{}: snapshot {}, from {}\n", Printable(tag["name"].get<std::string>()),
                        tag["snapshot_id"].get<int64_t>(), tag["time"].get<std::string>());
  }
  PrintResult(text);
  return Exit::kDone;
}

Exit Tag(const TagArguments& args) {
  const paimon::Version version = ParseVersion(args.version);
  if (args.name.empty() && !args.remove && version.is_latest()) return PrintTags(args);
  if (args.name.empty()) throw Error(codes::kInvalidArgument, "the tag's name is missing");
  if (args.remove && !version.is_latest()) {
    throw Error(codes::kInvalidArgument, "--delete takes no --snapshot");
  }
  Diagnostics findings;
  const app::CommitReport report =
      args.remove ? UntagTable(cloud::Storage(), args.table, args.name, findings)
                  : TagTable(cloud::Storage(), args.table, args.name, version, findings);
  const Json details = {{"tag", args.name}};
  return PrintCommitReport(report, findings, args.format,
                           fmt::format("{} the tag {} of {}", args.remove ? "Deleted" : "Set",
                                       Printable(args.name), Printable(report.table)),
                           &details);
}

Exit RollBack(const TagArguments& args) {
  const paimon::Version version = ParseVersion(args.version);
  Diagnostics findings;
  const app::CommitReport report = RollBackTable(cloud::Storage(), args.table, version, findings);
  return PrintCommitReport(
      report, findings, args.format,
      fmt::format("{} {} the rows of snapshot {}", Printable(report.table),
                  report.committed ? "again has" : "already has", report.counts.front().second));
}

Exit Expire(const ExpireArguments& args) {
  Diagnostics findings;
  const app::ExpireReport report = ExpireTable(
      cloud::Storage(), args.table,
      app::ParseExpireOptions(args.keep, args.older_than, args.orphans), args.dry_run, findings);
  std::string list;
  int64_t bytes = 0;
  for (const auto& [path, size] : report.files) {
    if (args.dry_run) list += "\n  " + Printable(path);
    bytes += size;
  }
  const Json details = DetailsOf(report, args.dry_run);
  return PrintCommitReport(
      report.commit, findings, args.format,
      fmt::format("{} {} of {}: {}, {}{}{}", args.dry_run ? "Would expire" : "Expired",
                  Snapshots(report.result.snapshots), Printable(report.commit.table),
                  Counted(std::ssize(report.files), "file"), Counted(bytes, "byte"),
                  args.orphans ? ", with " + Counted(report.result.orphans, "orphan") : "", list),
      &details);
}

}  // namespace

Command TableAlterCommand() {
  const auto args = std::make_shared<AlterArguments>();
  app::AlterRequest& request = args->request;
  return {
      .name = "alter",
      .summary = "Change a table's columns or options, without rewriting a file",
      .example = "lakepact table alter sales.orders --add-column \"note STRING\"",
      .options = TableOptions(
          *args, {{"--set", "KEY=VALUE", "Set a table option", &request.set},
                  {"--unset", "KEY", "Remove a table option", &request.unset},
                  {"--add-column", "\"NAME TYPE\"", "Add a column that may be null", &request.add},
                  {"--rename-column", "OLD=NEW", "Rename a column", &request.rename},
                  {"--drop-column", "NAME", "Remove a column from the schema", &request.drop},
                  {"--widen-column", "NAME=TYPE", "Give a column a wider type", &request.widen},
                  {"--drop-not-null", "NAME", "Let a column be null", &request.drop_not_null}}),
      .run = [args] { return Alter(*args); }};
}

Command TableTagCommand() {
  const auto args = std::make_shared<TagArguments>();
  return {.name = "tag",
          .summary = "Name a snapshot and keep it from expiry, or list the tags",
          .example = "lakepact table tag sales.orders year-end --snapshot 2",
          .options = TableOptions(
              *args,
              {{"name", "NAME", "The tag; without it, the tags are listed", &args->name},
               {"--snapshot", "ID", "The snapshot (default: the newest)", &args->version.snapshot},
               {"--delete", "", "Remove the tag", &args->remove}}),
          .run = [args] { return Tag(*args); }};
}

Command TableRollbackCommand() {
  const auto args = std::make_shared<TagArguments>();
  return {.name = "rollback",
          .summary = "Commit the rows of an earlier snapshot as the newest",
          .example = "lakepact table rollback sales.orders --snapshot 1",
          .options = TableOptions(
              *args, {{"--snapshot", "ID", "The snapshot to restore", &args->version.snapshot},
                      {"--tag", "NAME", "The tag to restore", &args->version.tag}}),
          .run = [args] { return RollBack(*args); }};
}

Command TableExpireCommand() {
  const auto args = std::make_shared<ExpireArguments>();
  return {.name = "expire",
          .summary = "Remove old snapshots, and the files that only they need",
          .example = "lakepact table expire sales.orders --keep 5 --older-than 7d --dry-run",
          .options = TableOptions(
              *args, {{"--keep", "N", "Keep the newest N snapshots", &args->keep},
                      {"--older-than", "DURATION", "Remove only what is older, such as 12h",
                       &args->older_than},
                      {"--orphans", "", "Also remove files that no snapshot names (after a day)",
                       &args->orphans},
                      {"--dry-run", "", "List what would go, and change nothing", &args->dry_run}}),
          .run = [args] { return Expire(*args); }};
}

}  // namespace lakepact::cli
