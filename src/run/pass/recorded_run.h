#pragma once

// What a table remembers of how a run went. It holds no value from the data and no message.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lake/journal/run.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

enum class RunState {
  kCommitted,
  /// The contract or the data had blocking findings: exit code 1.
  kBlocked,
  /// It could not run: exit code 2.
  kFailed,
  /// It passed with nothing to commit. Only the first one after a blocked or failed run is kept.
  kIdle,
};

constexpr std::string_view RunStateName(RunState state) {
  return std::array{"committed", "blocked", "failed", "idle"}[static_cast<size_t>(state)];
}

struct RecordedRun {
  /// Empty if the run ended before it had one.
  std::string id;
  RunState state = RunState::kCommitted;
  std::optional<int64_t> snapshot_id;
  /// When it committed, or else ended.
  int64_t ended_ms = 0;
  /// `table write` and earlier versions recorded none of these four.
  std::optional<int64_t> started_ms;
  std::optional<int64_t> duration_ms;
  std::optional<int64_t> bytes_read;
  std::optional<int64_t> bytes_written;
  /// Nullopt for `table write`, and for a record that `table repair` has rebuilt.
  std::optional<Outcome> outcome;
  /// The codes of the errors that stopped it, each once.
  std::vector<std::string> errors;
  /// Empty for `table write`.
  std::string contract;
  std::string contract_version;
};

/// The note of the record of a run that is about to commit. `ParseOutcome` reads it too.
std::string NoteOfCommit(const Report& report);

/// `time_ms` stands in if the record does not say when the run ended. Throws Error with kCorrupt.
RecordedRun DescribeCommit(const table::CommittedRun& committed, int64_t time_ms);

/// The entry in a `table::AttemptLog` of a run that committed nothing. It names no file.
std::string SerializeAttempt(const Report& report, RunState state,
                             const std::vector<std::string>& errors);

/// Throws Error with kCorrupt.
RecordedRun ParseAttempt(const std::string& text);

}  // namespace lakepact::pipeline
