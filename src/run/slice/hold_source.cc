#include "run/slice/hold_source.h"

#include <ranges>
#include <set>
#include <string>

namespace lakepact::app {
namespace {

source::TableReader ReaderOfTable(const SliceContext& context, const std::string& location) {
  source::TableReader reader{.source = location,
                             .target = context.plan.target.Root(),
                             .overwrites = context.strategy == contract::Strategy::kOverwrite};
  for (const source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
    if (run.intake.is_replay() || run.intake.table.location != location) continue;
    reader.bases.insert(run.intake.table.snapshot_id);
    break;
  }
  return reader;
}

// A replay that names no source has looked for the rows of all of them.
void ReleaseReplayed(const SliceContext& context) {
  std::set<std::string> locations = {context.intake.table.location};
  for (const source::PastRun& run : context.checkpoint.runs) {
    if (context.plan.choice.locations.empty()) locations.insert(run.intake.table.location);
  }
  locations.erase("");
  for (const std::string& location : locations) {
    source::ReleaseReplayHold(context.fs, ReaderOfTable(context, location), context.findings);
  }
}

}  // namespace

source::Acknowledge HoldSourceTable(const SliceContext& context, bool has_rows) {
  if (context.findings.has_errors() || context.repeated) return {};
  const source::Intake& intake = context.intake;
  if (!has_rows && intake.is_replay()) {
    ReleaseReplayed(context);
    return {};
  }
  if (!intake.reads_table()) return {};
  const source::TableReader reader = ReaderOfTable(context, intake.table.location);
  if (has_rows) return source::HoldSource(context.fs, reader, intake, context.findings);
  source::ConfirmHold(context.fs, reader, context.findings);
  return {};
}

}  // namespace lakepact::app
