#include <fmt/format.h>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "contract/load.h"
#include "front/cli/engine/commands.h"
#include "front/cli/engine/commit_output.h"
#include "front/cli/engine/table_arguments.h"
#include "front/cli/output.h"
#include "front/tables/table_json.h"
#include "front/tables/table_mask.h"
#include "support/base/text.h"
#include "support/cloud/storage.h"

namespace lakepact::cli {
namespace {

struct MaskArguments : TableArguments {
  app::MaskRequest request;
  std::string contract;
};

std::string MaskSummary(const app::MaskReport& report, bool dry_run) {
  const std::string table = Printable(report.commit.table);
  if (!report.was_due) return fmt::format("{} has nothing left to mask.", table);
  if (!dry_run && !report.commit.committed) {
    return fmt::format("The masking of {} is NOT finished.", table);
  }
  const upkeep::Rewritten& rewritten = report.rewritten;
  std::string text =
      fmt::format("{} {}: {} with {}, in {} and {}", dry_run ? "Would mask" : "Masked", table,
                  Counted(rewritten.files, "file"), Counted(rewritten.rows, "stored row"),
                  Counted(rewritten.snapshots, "snapshot"), Counted(rewritten.tags, "tag"));
  for (const app::MaskedColumn& column : report.columns) {
    text += fmt::format("\n  {}: {} -> {}", Printable(column.path), column.from, column.to);
  }
  for (const app::MaskedQuarantine& quarantine : report.quarantines) {
    text += fmt::format("\n  quarantine {}: {}", Printable(quarantine.name),
                        !quarantine.changed ? "no value to mask"
                        : dry_run           ? "to be masked"
                                            : "masked");
  }
  return text;
}

Exit Mask(const MaskArguments& args) {
  app::MaskRequest request = args.request;
  request.table = args.table;
  std::optional<Document> contract;
  if (!args.contract.empty()) {
    request.contract = &contract.emplace(contract::ReadDocument(cloud::Storage(), args.contract));
  }
  Diagnostics findings;
  const app::MaskReport report = app::MaskTable(cloud::Storage(), request, findings);
  if (findings.has_errors() && !report.commit.publishing_failed) {
    PrintFindings(findings, request.contract);
    return Exit::kFindings;
  }
  const Json details = DetailsOf(report, request.dry_run);
  return PrintCommitReport(report.commit, findings, args.format,
                           MaskSummary(report, request.dry_run), &details);
}

}  // namespace

Command TableMaskCommand() {
  const auto args = std::make_shared<MaskArguments>();
  app::MaskRequest& request = args->request;
  return {
      .name = "mask",
      .summary = "Mask a column's stored rows, with history and quarantine, or change their key",
      .example = "lakepact table mask sales.orders --mask email=redact --dry-run",
      .options = TableOptions(
          *args,
          {{"--mask", "COLUMN=STRATEGY",
            "redact, nullify, partial, hash, encrypt or none. For a new key, set the old one in "
            "LAKEPACT_PII_OLD_KEY",
            &request.masks},
           {"--mask-format", "COLUMN=FORMAT", "What partial keeps, such as {first2}***",
            &request.formats},
           {"--contract", "FILE", "Take the masks from a contract", &args->contract},
           {"--asset", "NAME", "Which of the contract's tables to use", &request.asset},
           {"--dry-run", "", "Report what would be masked, and change nothing", &request.dry_run}}),
      .run = [args] { return Mask(*args); }};
}

}  // namespace lakepact::cli
