#include "lake/paimon/table/run_commit.h"

#include <fmt/format.h>
#include <utility>

#include "lake/paimon/paths.h"
#include "lake/paimon/table/lost_runs.h"
#include "lake/paimon/table/run_record.h"
#include "lake/paimon/table/runs.h"
#include "support/base/ids.h"
#include "support/base/text.h"
#include "support/io/cleanup.h"

namespace lakepact::table {
namespace {

struct RunOutcome {
  CommitResult result;
  // What to throw instead of returning `result`.
  std::optional<Diagnostic> failure;
  bool files_in_use = false;
};

Diagnostic Reused(const CommittedRun& earlier) {
  return {.code = codes::kRunIdReused,
          .message = fmt::format("the run id \"{}\" committed other input as snapshot {}",
                                 earlier.run.id, earlier.snapshot_id),
          .hint = "give this input a run id of its own"};
}

// A write that takes longer than the orphans' age limit can lose its first files to a sweep.
void CheckFilesRemain(const paimon::Store& store, const paimon::TableSchema& schema,
                      const paimon::CommitRequest& request) {
  const paimon::DataPaths paths(store.root(), schema);
  for (const paimon::ManifestEntry& entry : request.added) {
    const std::string path = paths.FilePath(entry);
    if (store.fs().Stat(path)) continue;
    throw Error(codes::kConflict, fmt::format("{} was removed before it was committed", path),
                "run again, and let `table expire --orphans` spare files as old as a write lasts");
  }
}

RunOutcome CommitRun(const paimon::Store& store, const paimon::TableSchema& schema,
                     paimon::CommitRequest request, const CommitOptions& options) {
  const RunIdentity& run = options.run;
  if (EscapeInvalidUtf8(run.id) != run.id) {
    return {.failure =
                Diagnostic{.code = codes::kInvalidArgument, .message = "the run id is not UTF-8"}};
  }
  const RunLog log(store);
  request.user = "lakepact-" + NewUuid();
  request.properties.insert_range(run.properties);
  RunRecord claim{.committed = {.run = run, .note = options.note},
                  .commit_user = request.user,
                  .data_file = request.added.empty() ? "" : request.added.front().file.file_name};
  request.properties.erase(kOverwriteProperty);
  request.properties.erase(kIntakeProperty);
  std::optional<CommittedRun> earlier;
  // True from a claim until its attempt is known to be lost.
  bool attempting = false;
  if (!run.id.empty()) {
    request.is_recorded = true;
    request.properties[kRunIdProperty] = run.id;
    request.properties[kFingerprintProperty] = run.fingerprint;
    RepeatInSnapshot(claim, request.properties);
  } else if (run.properties.contains(kDecimalProperty)) {
    claim.committed.run.id = IdOfUnnamedCommit(request.user);
  }
  if (!claim.committed.run.id.empty()) {
    request.before_attempt = [&](int64_t id) {
      if (std::exchange(attempting, false)) log.Withdraw(claim);
      if (!run.id.empty()) earlier = log.Find(run.id);
      if (earlier) return false;
      if (run.guard) run.guard->RequireCurrent(id);
      if (options.before_attempt) options.before_attempt(id);
      claim.committed.snapshot_id = id;
      attempting = true;
      log.Claim(claim);
      return true;
    };
  }
  try {
    CheckFilesRemain(store, schema, request);
    const std::vector<RunRecord> redone = RequireLostRunsRedone(store, run);
    const std::optional<paimon::Snapshot> snapshot = paimon::Commit(store, schema, request);
    log.Settle();
    if (snapshot) {
      for (const RunRecord& lost : redone) {
        // This run's record replaces one with its id.
        const std::string& id = lost.committed.run.id;
        if (id != run.id) io::TryDelete(store.fs(), RecordPath(store, id));
      }
      return {.result = {.snapshot_id = snapshot->id}, .files_in_use = true};
    }
  } catch (const Error& error) {
    // An unknown outcome may concern an earlier run that was looked up. This run's files are in
    // doubt only if it was attempting its own commit.
    const bool unknown = error.code() == codes::kCommitUnknown && (attempting || run.id.empty());
    if (attempting && !unknown) log.Withdraw(claim);
    return {.failure = error.diagnostic(), .files_in_use = unknown};
  }
  if (earlier->run.fingerprint != run.fingerprint) return {.failure = Reused(*earlier)};
  return {.result = {.snapshot_id = earlier->snapshot_id, .already_committed = true}};
}

}  // namespace

CommitResult CommitFilesOfRun(const Binding& binding, paimon::CommitRequest request,
                              const CommitOptions& options,
                              const std::function<void(bool)>& keep_files) {
  request.creates_table = binding.is_new;
  for (const std::vector<Datum>& values : options.emptied) {
    request.replaced.value().emplace_back(values.begin(), values.end());
  }
  request.timeout_millis = binding.settings.commit_timeout_millis;
  // Files are removed only after an outcome that shows them to be unused.
  keep_files(true);
  const RunOutcome outcome = CommitRun(binding.store, binding.schema, std::move(request), options);
  keep_files(outcome.files_in_use);
  if (outcome.failure) throw Error(*outcome.failure);
  return outcome.result;
}

}  // namespace lakepact::table
