#include "app/engine/with_job.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "app/core/assets.h"
#include "app/engine/asset_sources.h"
#include "app/engine/intake_parts.h"
#include "app/engine/kept_rows.h"
#include "app/engine/outputs.h"
#include "app/engine/recorded_masks.h"
#include "app/engine/referenced_assets.h"
#include "app/engine/shaping.h"
#include "app/engine/skipped_rules.h"
#include "app/engine/table_freshness.h"
#include "app/engine/variables.h"
#include "pipeline/field_notes.h"
#include "table/options.h"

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

// `check` judges a table as it is. A run must not take a masked value for a real one that has
// passed, unless it stores that column masked too.
MasksByPath MaskedInput(FileSystem& fs, const contract::Contract& contract,
                        const contract::Asset& asset, std::string_view contract_file,
                        CheckRequest own, const RunRequest* run, const source::Source& source) {
  const bool is_parquet =
      std::ranges::contains(source.inputs(), source::Format::kParquet, &source::Input::format);
  if (own.stream != nullptr || (run != nullptr ? !run->reads_table || run->replay : !is_parquet)) {
    return {};
  }
  if (run != nullptr && own.warehouse.empty()) own.warehouse = run->warehouse;
  MasksByPath masks = MasksOfSource(fs, contract, asset, contract_file, own);
  if (run == nullptr || masks.empty()) return masks;
  contract::Asset stored = asset;
  pipeline::OverrideMasks(stored, own.masks);
  table::FieldNotes notes = pipeline::NotesOf(stored.fields);
  std::erase_if(masks, [&](const auto& mask) { return !notes[mask.first].contains("mask"); });
  return masks;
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
  const std::optional<contract::Contract> contract = LoadContract(fs, document, request, findings);
  if (!contract || findings.has_errors()) return report;
  report.contract = contract->id.empty() ? contract->name : contract->id;
  report.contract_version = contract->version;
  if (run == nullptr) RequireOneAsset(*contract, request);
  if (run != nullptr)
    std::ranges::for_each(std::views::keys(run->options), table::RefuseMisspeltOption);
  const contract::Asset* const asset = ChooseAsset(*contract, request.asset, findings);
  if (asset == nullptr) return report;
  report.asset = asset->name;
  RefuseRowSettings(*asset, findings);
  RefuseOutputSettings(*asset, run, findings);
  const CheckRequest own = OwnRequest(*contract, *asset, request);
  if (run != nullptr) run->check = own;
  const auto source = open(*contract, *asset, own, report);
  if (!source && run != nullptr) {
    JudgeIdleRun(fs, *contract, *asset, document.name, *run, report, findings);
  }
  if (!source) return report;
  const WritePlan plan = PlanWrite(fs, *contract, *asset, document.name, request, run);
  const auto others = FindReferencedAssets(fs, *asset, document.name, request, run,
                                           plan.strategy != contract::Strategy::kOverwrite);
  const auto kept = run != nullptr ? OpenKeptRows(fs, plan, *run) : nullptr;
  const bool dimension = plan.strategy == contract::Strategy::kScd2;
  rules::SkipList skips(request.skip_rules);
  const pipeline::Job job(
      *contract, plan.input, *source,
      {.masks = request.masks,
       .changes = plan.changes,
       .context = {.others = others.get(),
                   .masked_elsewhere = request.masked_elsewhere,
                   .skips = &skips,
                   .kept = dimension ? nullptr : kept.get(),
                   .versions = dimension ? kept.get() : nullptr,
                   .version_start = VersionStart(plan.filled),
                   .masked_input =
                       MaskedInput(fs, *contract, *asset, document.name, own, run, *source)},
       .links = OpenLinks(fs, *asset, document.name, request.warehouse, findings),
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
