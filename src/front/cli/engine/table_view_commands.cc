#include <fmt/format.h>
#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_json.h"
#include "front/tables/table_publish.h"
#include "front/tables/table_repair.h"
#include "front/tables/table_verify.h"
#include "lake/views/verify.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct PublishArguments : TableArguments {
  paimon::Options options;
};

struct VerifyArguments : TableArguments {
  bool deep = false;
};

struct RepairArguments : TableArguments {
  bool forget_inputs = false;
};

std::string Summary(const app::CommitReport& report) {
  if (report.published) return fmt::format("The Iceberg view of {} is current.", report.table);
  if (report.publishing_failed)
    return fmt::format("The Iceberg view of {} is behind.", report.table);
  return fmt::format("{} has no {}.", report.table,
                     report.snapshot_id ? "Iceberg view" : "snapshot to publish yet");
}

Exit Publish(const PublishArguments& args) {
  Diagnostics findings;
  const app::CommitReport report =
      app::PublishTable(cloud::Storage(), args.table, args.options, findings);
  return PrintCommitReport(report, findings, args.format, Summary(report));
}

Exit Verify(const VerifyArguments& args) {
  Diagnostics findings;
  const publish::Verified result = VerifyTable(cloud::Storage(), args.table, args.deep, findings);
  const std::string table = app::FullName(app::Locate(args.table));
  if (args.json()) {
    PrintJson(VerifiedJson(args.table, result, findings));
  } else {
    PrintResult(fmt::format("{} is {}.\nSnapshots: {}\nTags: {}\nFiles: {}\nDifferences: {}\n",
                            table, findings.has_errors() ? "not sound" : "sound", result.snapshots,
                            result.tags, result.files, findings.all().size()));
  }
  PrintFindings(findings, nullptr);
  return findings.has_errors() ? Exit::kFindings : Exit::kDone;
}

Exit Repair(const RepairArguments& args) {
  Diagnostics findings;
  const app::RepairReport report =
      app::RepairTable(cloud::Storage(), args.table, args.forget_inputs, findings);
  std::string summary;
  for (const std::string& repair : report.repairs) {
    summary += fmt::format("Repaired: {}\n", Printable(repair));
  }
  summary += fmt::format("{} is {}.", report.commit.table,
                         findings.has_errors() ? "still not sound" : "sound");
  const Json details = DetailsOf(report, findings);
  const Exit exit = PrintCommitReport(report.commit, findings, args.format, summary, &details);
  const bool is_damaged = std::ranges::any_of(findings.all(), [](const Diagnostic& finding) {
    return finding.code == codes::kDamagedFile || finding.code == codes::kMissingFile;
  });
  return is_damaged ? Exit::kFindings : exit;
}

}  // namespace

Command TablePublishCommand() {
  const auto args = std::make_shared<PublishArguments>();
  return {
      .name = "publish",
      .summary = "Bring a table's Iceberg view up to date, or give it one",
      .example = "lakepact table publish sales.orders --option metadata.iceberg.format-version=3",
      .options = TableOptions(
          *args, {{"--option", "KEY=VALUE", "An option of the view, which the table then keeps",
                   &args->options}}),
      .run = [args] { return Publish(*args); }};
}

Command TableVerifyCommand() {
  const auto args = std::make_shared<VerifyArguments>();
  return {.name = "verify",
          .summary = "Check that a table's files exist, and that its Iceberg view agrees with it",
          .example = "lakepact table verify sales.orders",
          .options = TableOptions(
              *args, {{"--deep", "", "Also read every page, the hash index and the run records",
                       &args->deep}}),
          .run = [args] { return Verify(*args); }};
}

Command TableRepairCommand() {
  const auto args = std::make_shared<RepairArguments>();
  return {.name = "repair",
          .summary = "Rebuild a table's hash index, Iceberg view, hints and run records",
          .example = "lakepact table repair sales.orders",
          .options = TableOptions(*args, {{"--forget-inputs", "",
                                           "Also rebuild run records whose list of files is lost; "
                                           "those files then count as never loaded",
                                           &args->forget_inputs}}),
          .run = [args] { return Repair(*args); }};
}

}  // namespace lakepact::cli
