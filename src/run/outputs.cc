#include "run/outputs.h"

#include "check/masking/field_notes.h"
#include "run/pass/load.h"
#include "run/plan/destinations.h"
#include "run/plan/following.h"
#include "run/plan/remembered.h"
#include "run/plan/skipped_rules.h"
#include "run/plan/stored_freshness.h"
#include "run/plan/table_freshness.h"
#include "run/slice/context.h"
#include "support/base/ids.h"
#include "support/base/text.h"

namespace lakepact::app {
namespace {

std::optional<double> ChooseMaxQuarantined(const RunRequest& request,
                                           const contract::Asset& asset) {
  const contract::QuarantineSettings& quarantine = asset.execution.quarantine;
  if (quarantine.enabled && !quarantine.fail_on_quarantine) return request.max_quarantined;
  return request.max_quarantined.value_or(0);
}

std::string FingerprintBeforePass(const Slice& slice, const SliceNotes& notes) {
  if (slice.complete_run) return "";
  return notes.rebuild.fingerprint.empty() ? slice.source->Fingerprint()
                                           : notes.rebuild.fingerprint;
}

// A replay has only a part of an input, so it fails a rule only if the whole would too.
void ExcuseReplayedPart(pipeline::Outcome& outcome) {
  for (pipeline::RuleResult& rule : outcome.rules) {
    if (!rule.may_pass_with_more) continue;
    rule = {.name = rule.name, .reason = "it judges a whole input, of which a replay has a part"};
  }
}

}  // namespace

void LoadOutputs(FileSystem& fs, pipeline::Executor& executor, const Plan& plan, const Slice& slice,
                 const BoundJob& bound, const SliceNotes& notes, pipeline::Report& report,
                 Diagnostics& findings) {
  const RunRequest& request = plan.request;
  const pipeline::Job& job = bound.job();
  pipeline::LoadOptions options{
      .target = plan.target,
      .quarantine = plan.quarantine,
      .filled = bound.filled(),
      .table_options = request.options,
      .primary_keys = plan.primary_keys,
      .order_by = plan.order_by,
      .freshness = RecordFreshness(plan.contract, plan.asset),
      .overwrite = plan.strategy == contract::Strategy::kOverwrite,
      .partition = request.partition,
      .max_quarantined = ChooseMaxQuarantined(request, job.asset()),
      .allow_empty = request.allow_empty,
      .allow_shrink = request.allow_shrink,
      .replays = plan.mode == LoadMode::kReplay,
      .arrivals = slice.arrivals,
      .partitions = notes.partitions,
      .run = {.id = slice.run_id.empty() ? NewUuid() : slice.run_id,
              .fingerprint = FingerprintBeforePass(slice, notes),
              .properties = {{table::kContractKey, report.contract},
                             {"lakepact.contract-version", report.contract_version},
                             {"lakepact.masks", pipeline::ListMasks(job.asset().fields)}},
              .guard = slice.guard},
      .complete_run = slice.complete_run};
  if (plan.quarantine.Name() != plan.target.Name() + "_quarantine") {
    options.run.properties[std::string(kQuarantineProperty)] =
        EscapeInvalidUtf8(plan.quarantine.Name());
  }
  if (request.following != nullptr) {
    const Feed& feed = request.following->feeds[plan.asset.name];
    options.bad_rows_before = feed.bad_rows_in_a_row;
    options.review = [&](pipeline::Outcome& outcome) {
      ExcuseLateRows(*plan.stored, plan.contract, plan.asset, feed.has_more, outcome);
    };
  }
  if (options.replays) options.review = ExcuseReplayedPart;
  options.run.properties.insert_range(slice.properties);
  pipeline::Load(fs, executor, job, options, report, findings);
}

void JudgeIdleRun(const Plan& plan, pipeline::Report& report, Diagnostics& findings) {
  if (findings.has_errors()) return;
  const CheckRequest& check = plan.request.check;
  if (!check.all_assets) RequireSkippedRules(plan.contract, {&plan.asset}, check);
  RequireStoredMasks(plan.asset, *plan.stored, findings);
  if (findings.has_errors()) report.passed = false;
  if (plan.mode == LoadMode::kReplay || !plan.target.is_table() ||
      !PromisesFreshness(plan.contract, plan.asset) || !report.idle) {
    return;
  }
  rules::SkipList skips(check.skip_rules);
  const Following* const following = plan.request.following;
  if (following == nullptr) {
    return JudgeTableFreshness(*plan.stored, plan.contract, plan.asset, skips, report, findings);
  }
  if (!following->judges_freshness || !report.passed) return;
  // To stop would only keep a stale table from becoming fresh again.
  Diagnostics found;
  JudgeTableFreshness(*plan.stored, plan.contract, plan.asset, skips, report, found);
  report.passed = true;
  for (Diagnostic finding : found.all()) {
    if (finding.severity == Severity::kError) finding.severity = Severity::kWarning;
    if (finding.code == codes::kRunBlocked) finding.code = codes::kFollowing;
    findings.Add(std::move(finding));
  }
}

}  // namespace lakepact::app
