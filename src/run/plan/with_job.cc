#include "run/plan/with_job.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "check/masking/input_masks.h"
#include "front/contracts/assets.h"
#include "lake/paimon/table/options.h"
#include "run/plan/asset_sources.h"
#include "run/plan/destinations.h"
#include "run/plan/intake_parts.h"
#include "run/plan/kept_rows.h"
#include "run/plan/kept_types.h"
#include "run/plan/outputs.h"
#include "run/plan/recorded_masks.h"
#include "run/plan/referenced_assets.h"
#include "run/plan/shaping.h"
#include "run/plan/skipped_rules.h"
#include "run/plan/table_freshness.h"
#include "run/plan/text_options.h"
#include "run/plan/variables.h"

namespace lakepact::app {

using pipeline::Report;

namespace {

// A caller that takes one report must not pass off one asset as all of them.
void RequireOneAsset(const contract::Contract& contract, const CheckRequest& request) {
  if (AssetsToCheck(contract, request).empty()) return;
  throw Error(codes::kInvalidArgument,
              "the contract names the data of several assets, and this check takes one at a time",
              "name the asset");
}

// Marks the fields whose values come masked, and returns those masks. `check` stores nothing, so it
// cannot mask a value twice.
table::StoredMasks TakeMaskedInput(contract::Asset& asset, const pipeline::InputMasks& input,
                                   const RunRequest* run, Diagnostics& findings) {
  Diagnostics of_a_run;
  return pipeline::TakeInputMasks(asset, input, run != nullptr ? findings : of_a_run);
}

// Null unless the run fills such a column.
const contract::Field* VersionStart(const pipeline::FilledColumns& filled) {
  if (!filled.dimension) return nullptr;
  const auto found =
      std::ranges::find(filled.version_fields, filled.dimension->settings.effective_from_field,
                        &contract::Field::stored_name);
  return found == filled.version_fields.end() ? nullptr : &*found;
}

void JudgeIdleRun(FileSystem& fs, const contract::Contract& contract, const contract::Asset& asset,
                  std::string_view contract_file, const RunRequest& run, Report& report,
                  Diagnostics& findings) {
  if (findings.has_errors()) return;
  if (!run.check.all_assets) RequireSkippedRules(contract, {&asset}, run.check);
  RequireStoredMasks(fs, asset, ChooseTarget(fs, run, asset, contract_file), findings);
  if (findings.has_errors()) report.passed = false;
  if (run.replay || !PromisesFreshness(contract, asset) ||
      !std::ranges::contains(findings.all(), codes::kNothingToLoad, &Diagnostic::code)) {
    return;
  }
  const WritePlan plan = PlanWrite(fs, contract, asset, contract_file, run.check, &run);
  if (!plan.target.is_table()) return;
  rules::SkipList skips(run.check.skip_rules);
  JudgeTableFreshness(StoreAt(fs, plan.target.table), contract, asset, skips, report, findings);
}

}  // namespace

Report WithJob(FileSystem& fs, const Document& document, const CheckRequest& request,
               RunRequest* run, Diagnostics& findings, const OpenRows& open, const UseJob& use) {
  Report report;
  std::optional<contract::Contract> contract = LoadContract(fs, document, request, findings);
  if (!contract || findings.has_errors()) return report;
  report.contract = contract->id.empty() ? contract->name : contract->id;
  report.contract_version = contract->version;
  if (run == nullptr) RequireOneAsset(*contract, request);
  if (run != nullptr)
    std::ranges::for_each(std::views::keys(run->options), table::RefuseMisspeltOption);
  const contract::Asset* const chosen = ChooseAsset(*contract, request.asset, findings);
  if (chosen == nullptr) return report;
  contract::Asset* const asset = &contract->assets[chosen - contract->assets.data()];
  report.asset = asset->name;
  RefuseRowSettings(*asset, findings);
  RefuseOutputSettings(*asset, run, findings);
  const CheckRequest own = OwnRequest(*contract, *asset, request);
  if (ExpectsRowsOfNulls(*contract, *asset)) asset->text_format.dialect.skip_blank_rows = false;
  if (run != nullptr) run->check = own;
  const bool has_target = run != nullptr && !findings.has_errors();
  const target::Destination target =
      has_target ? ChooseTarget(fs, *run, *asset, document.name) : target::Destination();
  if (has_target) KeepStoredTypes(fs, *asset, target, findings);
  SettleMasks(fs, *asset, request.masks, has_target ? &target : nullptr);
  const auto source = open(*contract, *asset, own, report);
  if (!source && run != nullptr) {
    JudgeIdleRun(fs, *contract, *asset, document.name, *run, report, findings);
  }
  if (!source) return report;
  // A replay has added those of the run that it repeats.
  ApplyTextFlags(run != nullptr ? run->check.text : own.text, *asset);
  pipeline::InputMasks input{
      .source = request.source_masks ? table::ParseMasks(*request.source_masks)
                                     : MasksOfSource(fs, *source, run == nullptr || run->replay)};
  const auto links = OpenLinks(fs, *asset, document.name, request.warehouse, input.links, findings);
  const table::StoredMasks held = TakeMaskedInput(*asset, input, run, findings);
  const WritePlan plan = PlanWrite(fs, *contract, *asset, document.name, request, run);
  const auto others = FindReferencedAssets(fs, *asset, document.name, request, run,
                                           plan.strategy != contract::Strategy::kOverwrite);
  const auto kept = run != nullptr ? OpenKeptRows(fs, plan, *run) : nullptr;
  const bool dimension = plan.strategy == contract::Strategy::kScd2;
  rules::SkipList skips(request.skip_rules);
  const pipeline::Job job(
      *contract, plan.input, *source,
      {.masks = request.masks,
       .held_masks = held,
       .changes = plan.changes,
       .context = {.others = others.get(),
                   .masked_elsewhere = request.masked_elsewhere,
                   .skips = &skips,
                   .kept = dimension ? nullptr : kept.get(),
                   .versions = dimension ? kept.get() : nullptr,
                   .version_start = VersionStart(plan.filled),
                   .masked_input = pipeline::MasksHidingRules(asset->fields, held, run != nullptr)},
       .links = links,
       .had_decimal_commas = run != nullptr && run->had_decimal_commas,
       .memory_limit = request.memory_limit,
       .progress = request.progress,
       .cancelled = request.cancelled},
      findings);
  // Other errors may have kept some rules from being bound.
  const bool knows_its_rules = std::ranges::all_of(findings.all(), [](const Diagnostic& finding) {
    return finding.severity != Severity::kError || finding.code == codes::kRuleCannotRun;
  });
  if (knows_its_rules && !request.all_assets) skips.RequireAllMatched();
  if (!findings.has_errors()) use(job, plan, *source, report);
  return report;
}

void ConcludeCheck(pipeline::Outcome outcome, const Diagnostics& findings, Report& report) {
  report.outcome = std::move(outcome);
  report.passed = !findings.has_errors() &&
                  !std::ranges::contains(report.outcome.rules, pipeline::Status::kFailed,
                                         &pipeline::RuleResult::status);
}

}  // namespace lakepact::app
