#include "run/forecast.h"

#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "run/plan/strategy.h"
#include "sources/checkpoint/checkpoint.h"
#include "sources/tables/table_identity.h"

namespace lakepact::app {
namespace {

std::optional<int64_t> SnapshotReadLast(FileSystem& fs, const Plan& plan,
                                        const source::TableVersion& now) {
  const auto journal = plan.target.connector->open_journal(fs, plan.target);
  const source::Checkpoint checkpoint = source::ReadCheckpoint(*journal);
  for (const source::PastRun& run : checkpoint.runs | std::views::reverse) {
    if (!run.intake.reads_table() || run.intake.is_replay()) continue;
    const source::TableVersion& read = run.intake.table;
    if (read.location == now.location || source::IsEarlierVersion(fs, read, now))
      return read.snapshot_id;
  }
  return std::nullopt;
}

}  // namespace

void ForeseeReads(FileSystem& fs, const Plan& plan, const Slice& slice,
                  pipeline::Forecast& forecast) {
  forecast.strategy = NameOf(plan.strategy);
  forecast.load_mode =
      std::array{"full", "incremental", "replay"}.at(std::to_underlying(plan.mode));
  if (!slice.source) return;
  const source::Intake intake = table::FindProperty(slice.properties, table::kIntakeProperty)
                                    .transform(source::ParseIntake)
                                    .value_or(source::Intake());
  std::map<std::string, int64_t> skipped;
  for (const source::TakenFile& file : intake.files) skipped[file.location] = file.earlier_rows;
  for (const source::Input& input : slice.source->inputs()) {
    const std::string location = source::LocationOf(input);
    forecast.inputs.push_back({location, input.size, skipped[location]});
  }
  if (!intake.reads_table()) return;
  forecast.source_table = intake.table.location;
  forecast.source_snapshot_id = intake.table.snapshot_id;
  if (!intake.whole_table && !intake.is_replay()) {
    forecast.since_snapshot_id = SnapshotReadLast(fs, plan, intake.table);
  }
}

void ForgetPretendedCommit(pipeline::Report& report) {
  if (report.committed) {
    report.snapshot_id.reset();
    report.files.clear();
  }
  report.committed = report.published = false;
  report.bytes_written = 0;
  report.view_metadata.reset();
  report.quarantine_view_metadata.reset();
}

}  // namespace lakepact::app
