#include "run/slice/split_records.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>
#include <string>

#include "run/pass/load_checks.h"
#include "run/pass/outcome_json.h"

namespace lakepact::app {
namespace {

// A record that `table repair` has rebuilt has no outcome.
bool MayHaveAddedRows(const table::Journal& journal, const std::string& run_id) {
  const std::optional<table::CommittedRun> run = journal.Find(run_id);
  return !run || run->note.empty() || pipeline::ParseOutcome(run->note).rows_added > 0;
}

}  // namespace

void LimitSplitRecords(SliceContext& context, const source::Source& source, const DueRows& due,
                       const Quarantined& quarantined, const RepeatedRecords& repeats) {
  if (context.strategy != contract::Strategy::kAppend || !context.asset.primary_key.empty() ||
      context.asset.execution.transformations.empty()) {
    return;
  }
  std::set<std::string> locations;
  for (const source::Input& input : source.inputs()) locations.insert(LocationOf(input));
  uint64_t rows = 0;
  std::set<std::string> run_ids;
  for (const std::string& location : locations) {
    const Due& each = due.at(location);
    rows += each.rows.cardinality();
    // Only the newest run that quarantined a record counts.
    roaring::Roaring64Map left = each.rows;
    for (const source::PastRun& run : std::views::reverse(context.checkpoint.runs)) {
      const auto own = quarantined.find({run.run_id, each.file->location});
      if (own == quarantined.end() || (own->second & left).isEmpty()) continue;
      run_ids.insert(run.run_id);
      if (const auto more = repeats.find(own->first); more != repeats.end()) {
        rows +=
            std::ranges::count_if(more->second, [&](uint64_t row) { return left.contains(row); });
      }
      left -= own->second;
    }
  }
  if (std::ranges::none_of(run_ids,
                           [&](const auto& id) { return MayHaveAddedRows(*context.journal, id); }))
    return;
  context.slice.properties[pipeline::kDueRowsProperty] = fmt::to_string(rows);
}

}  // namespace lakepact::app
