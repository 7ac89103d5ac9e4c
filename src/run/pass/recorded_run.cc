#include "run/pass/recorded_run.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "run/pass/outcome_json.h"
#include "support/base/json.h"

namespace lakepact::pipeline {
namespace {

constexpr std::array kRunStates = {RunState::kCommitted, RunState::kBlocked, RunState::kFailed,
                                   RunState::kIdle};

void AddCostTo(Json& json, const Report& report) {
  json["started_ms"] = report.started_ms;
  json["duration_ms"] = report.duration_ms;
  json["bytes_read"] = report.bytes_read;
  json["bytes_written"] = report.bytes_written;
}

void ReadCostOf(const Json& json, RecordedRun& run) {
  if (!json.contains("started_ms")) return;
  const auto started = json.at("started_ms").get<int64_t>();
  const auto duration = json.at("duration_ms").get<int64_t>();
  run.started_ms = started;
  run.duration_ms = duration;
  run.ended_ms = started + duration;
  run.bytes_read = json.at("bytes_read").get<int64_t>();
  run.bytes_written = json.at("bytes_written").get<int64_t>();
}

// A purge does not look at attempts, so they keep no path and no free text.
Outcome WithoutPathsAndReasons(Outcome outcome) {
  for (RuleResult& rule : outcome.rules) {
    rule.examples.clear();
    rule.reason.clear();
  }
  return outcome;
}

}  // namespace

std::string NoteOfCommit(const Report& report) {
  Json json = ToRecordJson(report.outcome);
  AddCostTo(json, report);
  return JsonText(json);
}

RecordedRun DescribeCommit(const table::CommittedRun& committed, int64_t time_ms) {
  const auto property = [&](const char* key) {
    return table::FindProperty(committed.run.properties, key).value_or("");
  };
  RecordedRun run{.id = committed.run.id,
                  .snapshot_id = committed.snapshot_id,
                  .ended_ms = time_ms,
                  .contract = property(table::kContractKey),
                  .contract_version = property("lakepact.contract-version")};
  // The note in a quarantine's record is a digest of its rows.
  if (!committed.note.starts_with('{')) return run;
  try {
    const Json note = ReadJson(committed.note);
    run.outcome = OutcomeOfJson(note);
    ReadCostOf(note, run);
  } catch (const Json::exception&) {
    throw Error(codes::kCorrupt, "the record of the run \"" + run.id + "\" cannot be read");
  }
  return run;
}

std::string SerializeAttempt(const Report& report, RunState state,
                             const std::vector<std::string>& errors) {
  Json json = {{"id", report.run_id},
               {"state", RunStateName(state)},
               {"contract", report.contract},
               {"contract_version", report.contract_version},
               {"errors", errors}};
  AddCostTo(json, report);
  json["bytes_written"] = 0;
  // The report of a repeat has the outcome of the run that committed.
  const Outcome& outcome = report.outcome;
  if (!report.already_committed && (outcome.rows_read > 0 || !outcome.rules.empty())) {
    json["outcome"] = ToRecordJson(WithoutPathsAndReasons(outcome));
  }
  return JsonText(json);
}

RecordedRun ParseAttempt(const std::string& text) {
  try {
    const Json json = ReadJson(text);
    const auto state =
        std::ranges::find(kRunStates, json.at("state").get<std::string>(), RunStateName);
    RecordedRun run{.id = json.at("id"),
                    .state = state == kRunStates.end() ? RunState::kFailed : *state,
                    .errors = json.at("errors").get<std::vector<std::string>>(),
                    .contract = json.at("contract"),
                    .contract_version = json.at("contract_version")};
    ReadCostOf(json, run);
    if (json.contains("outcome")) run.outcome = OutcomeOfJson(json.at("outcome"));
    return run;
  } catch (const Json::exception&) {
    throw Error(codes::kCorrupt, "the record of a run that did not commit cannot be read");
  }
}

}  // namespace lakepact::pipeline
