#include "front/tables/trend.h"

#include <fmt/format.h>
#include <ranges>

#include "lake/paimon/table/runs.h"
#include "run/pass/outcome_json.h"

namespace lakepact::app {

void AddTrend(FileSystem& fs, pipeline::Report& report, Diagnostics& findings) {
  constexpr size_t kRuns = 30;
  if (report.table_root.empty()) return;
  try {
    const table::RunLog log(paimon::Store(fs, report.table_root));
    for (const table::RunRecord& record : std::views::reverse(log.Latest(kRuns))) {
      const table::CommittedRun& committed = record.committed;
      // A write without a contract leaves no outcome.
      if (!committed.note.starts_with('{')) continue;
      report.trend.push_back({.id = committed.run.id,
                              .snapshot_id = committed.snapshot_id,
                              .time_ms = record.time_ms,
                              .outcome = pipeline::ParseOutcome(committed.note)});
    }
  } catch (const Error& error) {
    report.trend.clear();
    findings.Add({.code = error.code(),
                  .severity = Severity::kWarning,
                  .message = fmt::format("the report shows no earlier runs: {}", error.what())});
  }
}

}  // namespace lakepact::app
