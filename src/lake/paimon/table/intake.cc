#include "lake/paimon/table/intake.h"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/runs.h"
#include "schemas/paimon/json_file.h"
#include "support/base/text.h"
#include "support/io/path.h"

namespace lakepact::table {
namespace {

Intake IntakeFromJson(const Json& json) {
  const Json& table = json.at("table");
  Intake intake{
      .mode = static_cast<Intake::Mode>(json.at("mode").get<int>()),
      .table = {table.at("location").get<std::string>(), table.at("snapshotId").get<int64_t>(),
                table.at("commit").get<std::string>()},
      .whole_table = table.at("whole").get<bool>(),
      .replaces_all = json.at("replacesAll").get<bool>(),
      .target = json.at("target").get<std::string>(),
      .seen_snapshot_id = json.at("seenSnapshotId").get<int64_t>()};
  for (const Json& file : json.at("files")) {
    intake.files.push_back(
        {file.at("location").get<std::string>(), file.at("size").get<int64_t>(),
         file.at("modifiedMillis").get<int64_t>(), file.at("digest").get<std::string>(),
         file.value("arrival", int64_t{0}), file.value("arrivalSnapshotId", int64_t{0}),
         file.value("earlierRows", int64_t{0}), file.value("storedSize", int64_t{0})});
  }
  if (json.contains("reread")) json.at("reread").get_to(intake.reread);
  return intake;
}

Intake Parse(const std::string& text) {
  return paimon::ReadJsonFile(text, "the record of a run", IntakeFromJson);
}

const std::string* FindProperty(const RunRecord& record, const char* name) {
  const auto& properties = record.committed.run.properties;
  const auto found = properties.find(name);
  return found == properties.end() ? nullptr : &found->second;
}

// Java rolls back by deleting snapshots, and then uses their ids again.
bool WasErased(const paimon::Store& store, const RunRecord& record, int64_t earliest) {
  if (record.committed.snapshot_id < earliest) return false;
  if (const auto snapshot = store.FindSnapshot(record.committed.snapshot_id)) {
    return snapshot->commit_user != record.commit_user && FateOf(store, record) != Fate::kBuiltOn;
  }
  return record.committed.snapshot_id > store.LatestSnapshotId().value_or(0);
}

bool Overlaps(const Intake& ours, const Intake& theirs) {
  if (!ours.table.location.empty() && ours.table.location == theirs.table.location) return true;
  std::set<std::string_view> locations;
  for (const TakenFile& file : ours.files) locations.insert(file.location);
  return std::ranges::any_of(
      theirs.files, [&](const TakenFile& file) { return locations.contains(file.location); });
}

}  // namespace

std::string Serialize(const Intake& intake) {
  Json json;
  json["mode"] = std::to_underlying(intake.mode);
  Json& files = json["files"] = Json::array();
  for (const TakenFile& file : intake.files) {
    Json& entry = files.emplace_back();
    entry["location"] = file.location;
    entry["size"] = file.size;
    entry["modifiedMillis"] = file.modified_ms;
    entry["digest"] = file.digest;
    if (file.arrival != 0) entry["arrival"] = file.arrival;
    if (file.arrival_snapshot_id != 0) entry["arrivalSnapshotId"] = file.arrival_snapshot_id;
    if (file.earlier_rows != 0) entry["earlierRows"] = file.earlier_rows;
    if (file.stored_size != 0) entry["storedSize"] = file.stored_size;
  }
  if (!intake.reread.empty()) json["reread"] = intake.reread;
  Json& table = json["table"];
  table["location"] = intake.table.location;
  table["snapshotId"] = intake.table.snapshot_id;
  table["commit"] = intake.table.commit;
  table["whole"] = intake.whole_table;
  json["replacesAll"] = intake.replaces_all;
  json["target"] = EscapeInvalidUtf8(io::Absolute(intake.target));
  json["seenSnapshotId"] = intake.seen_snapshot_id;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<PastIntake> IntakeOf(const CommittedRun& run) {
  std::map<std::string, std::string> properties = run.run.properties;
  const auto intake = properties.extract(kIntakeProperty);
  if (!intake) return std::nullopt;
  return PastIntake{run.run.id, Parse(intake.mapped()), run.snapshot_id, run.run.fingerprint,
                    std::move(properties)};
}

IntakeHistory ReadIntakeHistory(const paimon::Store& store) {
  IntakeHistory history{.snapshot_id = store.LatestSnapshotId().value_or(0)};
  const std::vector<RunRecord> records = RunLog(store).All();
  history.records = std::ssize(records);
  const int64_t earliest = store.EarliestSnapshotId().value_or(0);
  // Going back in time, a rollback hides what lies between it and the snapshot that it restored.
  int64_t visible = INT64_MAX;
  for (const RunRecord& record : std::views::reverse(records)) {
    if (record.committed.snapshot_id > visible) continue;
    if (WasErased(store, record, earliest)) {
      // Its repeat then derives the same run id, by which the quarantine knows its rows.
      if (FateOf(store, record) == Fate::kLost) --history.records;
      continue;
    }
    if (const std::string* const restored = FindProperty(record, kRollbackProperty)) {
      visible = ParseInt64(*restored).value_or(visible);
    } else if (std::optional<PastIntake> past = IntakeOf(record.committed)) {
      history.runs.push_back(*std::move(past));
    }
  }
  std::ranges::reverse(history.runs);
  return history;
}

bool IsIntakeOf(const paimon::Store& store, const std::string& serialized) {
  return Parse(serialized).target == EscapeInvalidUtf8(io::Absolute(store.root()));
}

void CheckIntakeIsCurrent(const paimon::Store& store, const std::string& serialized,
                          int64_t snapshot_id) {
  const Intake ours = Parse(serialized);
  if (ours.mode == Intake::Mode::kFull || snapshot_id == ours.seen_snapshot_id + 1) return;
  for (const RunRecord& record : RunLog(store).All()) {
    if (record.committed.snapshot_id <= ours.seen_snapshot_id) continue;
    const std::string* const theirs = FindProperty(record, kIntakeProperty);
    const bool is_rollback = FindProperty(record, kRollbackProperty) != nullptr;
    if (!is_rollback && (theirs == nullptr || !Overlaps(ours, Parse(*theirs)))) continue;
    if (WasErased(store, record, /*earliest=*/0)) continue;
    throw Error(codes::kConflict,
                is_rollback ? "the table was rolled back during this run"
                            : fmt::format("the run \"{}\" has just loaded some of the same input",
                                          record.committed.run.id),
                "run again to load what is left");
  }
}

}  // namespace lakepact::table
