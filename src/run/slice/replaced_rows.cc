#include "run/slice/replaced_rows.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "run/plan/strategy.h"
#include "sinks/partitions/overwrite_record.h"
#include "support/io/path.h"

namespace lakepact::app {
namespace {

using sink::OverwriteRecord;

// An overwrite from before runs recorded their partitions shows them in its snapshot.
std::optional<OverwriteRecord> ReadFromSnapshot(const paimon::Store& store,
                                                const table::PastIntake& run,
                                                const std::vector<paimon::DataField>& columns) {
  const std::optional<paimon::Snapshot> snapshot = store.FindSnapshot(run.snapshot_id);
  if (!snapshot || snapshot->commit_kind != paimon::CommitKind::kOverwrite) return std::nullopt;
  std::vector<paimon::DataType> types;
  types.reserve(columns.size());
  for (const paimon::DataField& column : columns) types.push_back(column.type);
  OverwriteRecord record;
  for (const paimon::ManifestEntry& entry : store.DeltaEntries(*snapshot)) {
    // Tombstones are added where a key has moved away, and replace nothing.
    const bool is_tombstones = entry.file.delete_row_count == entry.file.row_count;
    if (entry.kind == paimon::FileKind::kAdd && is_tombstones) continue;
    record.partitions.insert(
        sink::DigestPartition(paimon::DeserializeRow(entry.partition, types), columns));
  }
  return record;
}

// Those after the snapshot `since`, newest first, each with its own.
std::vector<std::pair<int64_t, OverwriteRecord>> FindOverwrites(
    const paimon::Store& store, const table::IntakeHistory& history,
    const std::vector<paimon::DataField>& columns, int64_t since) {
  std::vector<std::pair<int64_t, OverwriteRecord>> overwrites;
  for (const table::PastIntake& run : std::views::reverse(history.runs)) {
    if (run.snapshot_id <= since) break;
    std::optional<OverwriteRecord> record = OverwriteRecord::Find(run.properties);
    if (!record) record = ReadFromSnapshot(store, run, columns);
    if (record) overwrites.emplace_back(run.snapshot_id, *std::move(record));
  }
  return overwrites;
}

}  // namespace

RowOrigins::RowOrigins(const table::IntakeHistory& history, Quarantined& quarantined) {
  // By location, the id of the last run that lists the file.
  std::map<std::string, std::string> holders;
  const auto move_rows = [&](const Quarantined::key_type& from, const Quarantined::key_type& to) {
    if (const auto rows = quarantined.extract(from)) quarantined[to] |= rows.mapped();
  };
  for (const table::PastIntake& run : history.runs) {
    const auto deliver = [&](const std::string& location, const std::string& origin) {
      const auto rows = quarantined.find({run.run_id, location});
      if (rows != quarantined.end())
        deliveries_[origin].emplace_back(run.snapshot_id, rows->second);
    };
    for (const auto& [location, origin] : run.intake.reread) {
      deliver(location, origin);
      move_rows({run.run_id, location}, {holders[origin], origin});
    }
    const bool is_replay = run.intake.mode == table::Intake::Mode::kReplay;
    if (is_replay) FollowMoves(run.intake.files);
    for (const table::TakenFile& file : run.intake.files) {
      if (!is_replay) deliver(file.location, file.location);
      std::string& holder = holders[file.location];
      if (!is_replay && file.earlier_rows > 0)
        move_rows({holder, file.location}, {run.run_id, file.location});
      holder = run.run_id;
    }
  }
}

// A replay lists a moved file at its old place, and then at its new one.
void RowOrigins::FollowMoves(const std::vector<table::TakenFile>& files) {
  std::map<std::pair<std::string_view, std::string_view>, const std::string*> first_places;
  for (const table::TakenFile& file : files) {
    if (file.digest.empty()) continue;
    const auto [first, is_new] =
        first_places.try_emplace({file.digest, io::BaseName(file.location)}, &file.location);
    if (!is_new) deliveries_.try_emplace(file.location, deliveries_[*first->second]);
  }
}

void RowOrigins::PlanReplay(IntakeContext& context, const source::Source& source) && {
  const paimon::Store store = StoreAt(context.fs, context.plan.target.table);
  std::vector<paimon::DataField> columns = paimon::PartitionFields(store.LatestSchema().value());
  if (columns.empty()) return;
  std::vector<table::TakenFile> files = context.intake.files;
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
  auto found = FindOverwrites(store, context.history, columns, oldest);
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
