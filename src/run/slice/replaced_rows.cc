#include "run/slice/replaced_rows.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "sinks/partitions/overwrite_record.h"
#include "sources/files/packing.h"

namespace lakepact::app {
namespace {

using sink::OverwriteRecord;

// Early versions did not record which partitions an overwrite replaced, but its snapshot shows
// them.
std::optional<OverwriteRecord> ReadFromLog(const sink::TableLog& log, const source::PastRun& run,
                                           const std::vector<DataField>& columns) {
  const std::optional<sink::PartitionChanges> changes = log.ChangesOf(run.snapshot_id);
  if (!changes || !changes->is_overwrite) return std::nullopt;
  OverwriteRecord record;
  for (const sink::PartitionList* const list : {&changes->written, &changes->removed}) {
    for (const auto& values : *list)
      record.partitions.insert(sink::DigestPartition(values, columns));
  }
  return record;
}

// The overwrites after the snapshot `since`, newest first, each with the id of its snapshot.
std::vector<std::pair<int64_t, OverwriteRecord>> FindOverwrites(
    const sink::TableLog& log, const source::Checkpoint& checkpoint,
    const std::vector<DataField>& columns, int64_t since) {
  std::vector<std::pair<int64_t, OverwriteRecord>> overwrites;
  for (const source::PastRun& run : std::views::reverse(checkpoint.runs)) {
    if (run.snapshot_id <= since) break;
    std::optional<OverwriteRecord> record = OverwriteRecord::Parse(run.overwrite);
    if (!record && !run.settings) record = ReadFromLog(log, run, columns);
    if (record) overwrites.emplace_back(run.snapshot_id, *std::move(record));
  }
  return overwrites;
}

}  // namespace

RowOrigins::RowOrigins(const source::Checkpoint& checkpoint, Quarantined& quarantined) {
  // By location, the id of the last run that lists the file.
  std::map<std::string, std::string> holders;
  const auto move_rows = [&](const Quarantined::key_type& from, const Quarantined::key_type& to) {
    if (const auto rows = quarantined.extract(from)) quarantined[to] |= rows.mapped();
  };
  for (const source::PastRun& run : checkpoint.runs) {
    const auto deliver = [&](const std::string& location, const std::string& origin) {
      const auto rows = quarantined.find({run.run_id, location});
      if (rows != quarantined.end())
        deliveries_[origin].emplace_back(run.snapshot_id, rows->second);
    };
    for (const auto& [location, origin] : run.intake.reread) {
      deliver(location, origin);
      move_rows({run.run_id, location}, {holders[origin], origin});
    }
    const bool is_replay = run.intake.is_replay();
    if (is_replay) FollowMoves(run.intake.files);
    for (const source::TakenFile& file : run.intake.files) {
      if (!is_replay) deliver(file.location, file.location);
      std::string& holder = holders[file.location];
      if (!is_replay && file.earlier_rows > 0)
        move_rows({holder, file.location}, {run.run_id, file.location});
      holder = run.run_id;
    }
  }
}

// A replay lists a moved file at its old place, and then at its new one.
void RowOrigins::FollowMoves(const std::vector<source::TakenFile>& files) {
  std::map<std::pair<std::string_view, std::string_view>, const std::string*> first_places;
  for (const source::TakenFile& file : files) {
    if (file.digest.empty()) continue;
    const auto [first, is_new] =
        first_places.try_emplace({file.digest, source::BareName(file.location)}, &file.location);
    if (!is_new) deliveries_.try_emplace(file.location, deliveries_[*first->second]);
  }
}

void RowOrigins::PlanReplay(SliceContext& context, const source::Source& source) && {
  std::vector<DataField> columns = context.log->schema().PartitionFields();
  if (columns.empty()) return;
  std::vector<source::TakenFile> files = context.intake.files;
  for (const source::Input& input : source.inputs()) {
    files.push_back({.location = LocationOf(input), .digest = input.digest});
  }
  FollowMoves(files);
  std::vector<Deliveries> by_input;
  by_input.reserve(source.inputs().size());
  int64_t oldest = INT64_MAX;
  for (const source::Input& input : source.inputs()) {
    const Deliveries& deliveries = by_input.emplace_back(deliveries_[LocationOf(input)]);
    if (!deliveries.empty()) oldest = std::min(oldest, deliveries.front().first);
  }
  auto found = FindOverwrites(*context.log, context.checkpoint, columns, oldest);
  if (found.empty()) return;

  pipeline::PartitionPlan& plan = context.notes.partitions;
  plan.replaced_in = [overwrites = std::move(found),
                      fields = std::move(columns)](const std::vector<Datum>& values) -> int64_t {
    for (const auto& [snapshot_id, record] : overwrites) {
      if (record.Replaced(values, fields)) return snapshot_id;
    }
    return 0;
  };
  plan.brought_in = [inputs = std::move(by_input)](int input, int64_t row) -> int64_t {
    const Deliveries& deliveries = inputs[input];
    for (const auto& [snapshot_id, rows] : std::views::reverse(deliveries)) {
      if (rows.contains(static_cast<uint64_t>(row))) return snapshot_id;
    }
    return deliveries.empty() ? INT64_MAX : deliveries.back().first;
  };
}

}  // namespace lakepact::app
