#include "run/plan/bound_job.h"

#include <algorithm>
#include <utility>

#include "check/masking/field_notes.h"
#include "check/masking/input_masks.h"
#include "run/plan/filled_columns.h"
#include "run/plan/links.h"
#include "run/plan/referenced_assets.h"
#include "run/plan/strategy.h"

namespace lakepact::app {
namespace {

rules::Changes ChangesOf(const Plan& plan, const SliceTraits& traits) {
  rules::Changes changes = plan.changes;
  changes.without_operations = traits.without_operations;
  changes.one_by_one |= plan.writes_by_key && traits.reads_table;
  if (traits.op_column.empty()) return changes;
  RequireMerge(plan.strategy);
  changes.op_column = traits.op_column;
  changes.earlier_op_column.clear();
  changes.has_winner = true;
  return changes;
}

// The plan's input, with the spellings of `traits` and the masks that `asset` has by now.
contract::Asset InputOf(const Plan& plan, const SliceTraits& traits, const contract::Asset& asset) {
  contract::Asset input = plan.input;
  ApplyTextFlags(traits.text, input);
  // It has the asset's fields in their order, without those that the run fills.
  auto declared = asset.fields.begin();
  for (contract::Field& field : input.fields) {
    declared = std::ranges::find(declared, asset.fields.end(), field.stored_name(),
                                 &contract::Field::stored_name);
    pipeline::CopyMask(*declared++, field);
  }
  return input;
}

rules::KeptRows::Layout LayoutOf(const Plan& plan) {
  const RunRequest& run = plan.request;
  rules::KeptRows::Layout layout{.has_key = !plan.primary_keys.empty()};
  if (plan.strategy == contract::Strategy::kMerge) {
    layout.write = rules::KeptRows::Write::kMerge;
  } else if (plan.strategy == contract::Strategy::kOverwrite) {
    layout.write = rules::KeptRows::Write::kOverwrite;
    for (const table::PartitionColumn& column : PartitionsOfTarget(plan)) {
      if ((!run.partition.empty() && !run.partition.contains(column.name)) ||
          !std::ranges::contains(plan.input.fields, column.source, &contract::Field::stored_name)) {
        continue;
      }
      layout.replaced_by.push_back(column.source);
      if (column.is_derived()) layout.periods[column.source] = column.period;
    }
  } else {
    layout.one_by_one = plan.mode != LoadMode::kFull;
  }
  return layout;
}

// Null unless the run fills such a column.
const contract::Field* VersionStart(const pipeline::FilledColumns& filled) {
  if (!filled.dimension) return nullptr;
  const auto found =
      std::ranges::find(filled.version_fields, filled.dimension->settings.effective_from_field,
                        &contract::Field::stored_name);
  return found == filled.version_fields.end() ? nullptr : &*found;
}

// Other errors may have kept some rules from being bound.
bool HasBoundAllRules(const Diagnostics& findings) {
  return std::ranges::all_of(findings.all(), [](const Diagnostic& finding) {
    return finding.severity != Severity::kError || finding.code == codes::kRuleCannotRun;
  });
}

}  // namespace

BoundJob::BoundJob(FileSystem& fs, const Plan& plan, source::Source& source,
                   const SliceTraits& traits, Diagnostics& findings, pipeline::ShareOptions share)
    : contract_(plan.contract), filled_(plan.filled), skips_(plan.request.check.skip_rules) {
  const CheckRequest& request = plan.request.check;
  contract::Asset& asset = contract_.assets[plan.asset_index] = plan.asset;
  ApplyTextFlags(traits.text, asset);
  pipeline::InputMasks masks{.source = table::ParseMasks(traits.masks)};
  auto links = OpenLinks(fs, asset, plan.document.name, request.warehouse, masks.links, findings);
  // `check` stores nothing, so it cannot mask a value twice.
  Diagnostics of_a_run;
  const table::StoredMasks held =
      pipeline::TakeInputMasks(asset, masks, plan.writes ? findings : of_a_run);

  rules::Changes changes = ChangesOf(plan, traits);
  contract::Asset input = InputOf(plan, traits, asset);
  if (!plan.layout) FillSoftDeletes(input, /*has_operations=*/!changes.op_column.empty(), filled_);
  others_ = FindReferencedAssets(fs, plan, asset);
  if (plan.writes) {
    kept_ = plan.stored->OpenKeptRows({.layout = LayoutOf(plan),
                                       .vacated_partitions = traits.vacated_partitions,
                                       .cancelled = request.cancelled});
  }
  const bool keeps_versions = plan.strategy == contract::Strategy::kScd2;
  rules::Context context{
      .others = others_.get(),
      .masked_elsewhere = request.masked_elsewhere,
      .skips = &skips_,
      .kept = keeps_versions ? nullptr : kept_.get(),
      .versions = keeps_versions ? kept_.get() : nullptr,
      .version_start = VersionStart(filled_),
      .masked_input = pipeline::MasksHidingRules(asset.fields, held, plan.writes),
      .rows_of_whole = traits.rows_of_whole};
  job_.emplace(contract_, input, source,
               pipeline::JobOptions{
                   .masks = request.masks,
                   .held_masks = held,
                   .known_columns = plan.layout ? plan.layout->filled : std::vector<std::string>(),
                   .changes = std::move(changes),
                   .context = std::move(context),
                   .links = std::move(links),
                   .had_decimal_commas = traits.had_decimal_commas,
                   .finds_repeats = request.keeps_failed_rows && !plan.writes,
                   .memory_limit = request.memory_limit,
                   .progress = request.progress,
                   .cancelled = request.cancelled,
                   .share = std::move(share)},
               findings);
  if (HasBoundAllRules(findings) && !request.all_assets) skips_.RequireAllMatched();
}

}  // namespace lakepact::app
