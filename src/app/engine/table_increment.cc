#include "app/engine/table_increment.h"

#include <fmt/format.h>
#include <set>
#include <utility>

#include "base/text.h"

namespace lakepact::app {

using contract::Strategy;

std::unique_ptr<source::Source> KeepNewRows(IntakeContext& context,
                                            std::unique_ptr<TableSource> table) {
  const table::TakenTable& now = table->version();
  const table::TakenTable* earlier = nullptr;
  for (const table::PastIntake& run : context.history.runs) {
    if (run.intake.mode != table::Intake::Mode::kReplay &&
        run.intake.table.location == EscapeInvalidUtf8(now.location)) {
      earlier = &run.intake.table;
    }
  }
  if (earlier != nullptr && earlier->snapshot_id == now.snapshot_id &&
      earlier->commit == now.commit) {
    return nullptr;
  }
  const bool appends = context.strategy == Strategy::kAppend;
  context.intake.table = now;
  context.intake.whole_table = earlier == nullptr || context.strategy == Strategy::kOverwrite ||
                               !table->KeepAddedSince(*earlier, /*upserts=*/!appends);
  if (earlier != nullptr && appends && context.intake.whole_table) {
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("the rows that {} has gained since its snapshot {} cannot be told "
                                "apart: rows were replaced or deleted, or its history has expired",
                                now.location, earlier->snapshot_id),
         .hint = "load it afresh with --strategy overwrite"});
    return nullptr;
  }
  table->KeepFiles([&](const source::Input& input) { return context.Admits(LocationOf(input)); });
  return table->has_files() ? std::move(table) : nullptr;
}

std::unique_ptr<source::Source> KeepDueFiles(IntakeContext& context,
                                             std::unique_ptr<TableSource> table, DueRows& due) {
  context.intake.table = table->version();
  table->AddCompacted();
  std::set<std::string> present;
  table->KeepFiles([&](const source::Input& input) {
    present.insert(LocationOf(input));
    return due.contains(LocationOf(input));
  });
  for (const auto& [location, each] : due) {
    if (each.table->location != table->version().location || present.contains(location)) continue;
    context.findings.Add(
        {.code = codes::kSourceChanged,
         .message = fmt::format("{} has left its table since its rows were quarantined", location),
         .hint = "load the table afresh with --load-mode full"});
  }
  return table->has_files() ? std::move(table) : nullptr;
}

}  // namespace lakepact::app
