#include "run/slice/increment_refusal.h"

#include <fmt/format.h>
#include <ranges>

#include "run/slice/recall.h"
#include "schemas/table/table_ref.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

// The target's last snapshot from before it read anything that came after `restored`.
std::optional<int64_t> FindSnapshotBefore(SliceContext& context, const source::TableSource& table,
                                          int64_t restored) {
  RecallAllRuns(context);
  std::optional<int64_t> before;
  for (const source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
    const source::TableVersion& read = run.intake.table;
    if (read.location != EscapeInvalidUtf8(table.version().location)) continue;
    if (read.snapshot_id > restored) before = run.snapshot_id - 1;
  }
  return before && *before >= context.log->OldestCommit() ? before : std::nullopt;
}

}  // namespace

void RefuseIncrement(SliceContext& context, const source::TableSource& table,
                     std::string_view cause, std::optional<int64_t> restored) {
  std::string hint;
  if (const auto id = restored ? FindSnapshotBefore(context, table, *restored) : std::nullopt) {
    hint = fmt::format("undo it here too with `lakepact table rollback {} --snapshot {}`, ",
                       FullName(context.plan.target.table), *id);
  }
  hint += context.strategy == contract::Strategy::kScd2
              ? "load the source into a new table, "
              : "load it afresh with --strategy overwrite, ";
  hint += context.strategy == contract::Strategy::kAppend
              ? "or append all of it again with --load-mode full and a new --run-id"
              : "or pass --load-mode full once, which merges all of it again and deletes no key";
  if (!context.plan.primary_keys.empty() && table.key().empty() &&
      !context.plan.changes.has_winner) {
    hint +=
        "; if a key repeats within one of its files, either way also needs --order-by COLUMN or "
        "materialization.merge_dedup_guard";
  }
  hint += "; a full load brings back rows that were purged here but not from the source";
  context.findings.Add({.code = codes::kSourceChanged,
                        .message = fmt::format("{} {}", table.version().location, cause),
                        .hint = std::move(hint)});
}

}  // namespace lakepact::app
