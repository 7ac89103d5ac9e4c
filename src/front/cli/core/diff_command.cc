#include <algorithm>
#include <memory>

#include "contract/diff/report.h"
#include "front/cli/core/commands.h"
#include "front/cli/output.h"
#include "front/contracts/diff.h"

namespace lakepact::cli {
namespace {

struct DiffArguments {
  std::string before;
  std::string after;
  std::string format = "text";
};

Exit Diff(const DiffArguments& args) {
  const app::Comparison comparison = app::CompareFiles(LocalFileSystem(), args.before, args.after);
  if (args.format == "json") PrintResult(app::RenderJson(comparison));
  if (!comparison.changes) {
    PrintFindings(comparison.before.errors, &comparison.before.document);
    PrintFindings(comparison.after.errors, &comparison.after.document);
    return Exit::kFindings;
  }
  if (args.format == "text") PrintResult(contract::diff::RenderText(*comparison.changes));
  return std::ranges::any_of(*comparison.changes, &contract::diff::Change::is_breaking)
             ? Exit::kFindings
             : Exit::kDone;
}

}  // namespace

Command DiffCommand() {
  const auto args = std::make_shared<DiffArguments>();
  return {
      .name = "diff",
      .summary = "List the changes between two contracts, and whom each one breaks",
      .example = "lakepact diff released/orders.odcs.yaml orders.odcs.yaml",
      .options = {{"old", "FILE", "The contract as it was", &args->before, /*required=*/true},
                  {"new", "FILE", "The contract as it is to be", &args->after, /*required=*/true},
                  {.names = "--format",
                   .placeholder = "text|json",
                   .help = "The form of the report",
                   .target = &args->format,
                   .choices = {"text", "json"}}},
      .run = [args] { return Diff(*args); }};
}

}  // namespace lakepact::cli
