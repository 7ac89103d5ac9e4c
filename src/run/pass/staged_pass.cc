#include "run/pass/staged_pass.h"

#include <fmt/format.h>
#include <algorithm>
#include <deque>
#include <map>
#include <numeric>

#include "check/masking/exposure.h"
#include "check/rules/merged_rows.h"
#include "check/transform/steps.h"
#include "formats/input/columns.h"
#include "run/pass/columns.h"
#include "run/pass/schema_policy.h"
#include "run/pass/stages.h"
#include "run/pass/step_inputs.h"
#include "sources/misspelling.h"
#include "support/base/origin.h"
#include "support/base/text.h"
#include "support/columnar/select.h"
#include "support/columnar/to_text.h"

namespace lakepact::pipeline {
namespace {

using contract::Field;
using transform::Flow;
using transform::Names;
using UnknownFields = contract::SchemaPolicy::UnknownFields;

// One pass, over the rows at a checkpoint of the flow.
struct Stage {
  transform::StoredRows* rows = nullptr;
  std::vector<transform::Column> columns;
  // As in `rules::Changes`.
  std::vector<std::string> complete_columns;
  contract::Asset asset;
  std::optional<TracedRows> traced;
  std::optional<cast::TypedSource> source;
  std::optional<rules::Plan> plan;
};

// The batch with only its rejected rows to store; the others go on to the post steps.
cast::Batch RejectedOnly(const cast::Batch& batch, const cast::TypedSource& source,
                         Verdict& verdict) {
  const columnar::Rows rows = verdict.rejected;
  cast::Batch part{.origin = {.input = batch.origin.input,
                              .first_row = batch.origin.first_row + rows.front(),
                              .rows = std::ssize(rows)}};
  for (const int32_t row : rows) part.origin.row_numbers.push_back(batch.origin.RowNumber(row));
  for (const cast::FieldRef& field : source.fields()) {
    part.columns.push_back(field.caster->Cast(columnar::Take(field.In(batch).raw, rows)));
  }
  for (Verdict::Failure& failure : verdict.failures) {
    for (int32_t& row : failure.rows) {
      row = static_cast<int32_t>(std::ranges::lower_bound(rows, row) - rows.begin());
    }
  }
  std::ranges::iota(verdict.rejected, 0);
  verdict.deletes.clear();
  return part;
}

class Stages final : public StagedPass {
 public:
  Stages(const contract::Contract& contract, const contract::Asset& asset, source::Source& source,
         const JobOptions& options, cast::NumberMarks& marks)
      : contract_(contract), asset_(asset), source_(source), options_(options), marks_(marks) {}

  void Poll() const {
    if (options_.cancelled != nullptr && *options_.cancelled) {
      throw Error(codes::kCancelled, "interrupted; nothing was committed");
    }
  }

  void Bind(const std::vector<transform::SourceColumn>& columns, Diagnostics& findings) {
    if (!BindSteps(columns, findings)) return;
    for (const transform::SourceColumn& column : columns) {
      const bool stays =
          std::ranges::contains(stages_.front().columns, column.name, &transform::Column::name);
      if (flow_->Declared(column.name) != nullptr) continue;
      const bool is_derived = source::IsDerivedColumn(source_.inputs(), column.name);
      (stays && !is_derived && !flow_->IsUsed(column.name) ? unknown_ : taken_up_)
          .push_back(column.name);
    }
    // Only the bound steps tell which columns are unknown.
    if (asset_.execution.schema_policy.unknown_fields == UnknownFields::kQuarantine) {
      rejects_unknown_ = true;
      if (!BindSteps(columns, findings)) return;
    }
    for (const Diagnostic& leak : leaks_.all()) findings.Add(leak);
    ReportLostFields(findings);
    BindRules(findings);
  }

  std::vector<Field> SourceFields(std::vector<Field> fields) const override {
    std::erase_if(fields, [&](const Field& field) {
      return !InSource(field) && flow_->Find(field.stored_name()) != nullptr;
    });
    for (const std::string& name : taken_up_) fields.push_back({.name = name});
    return fields;
  }

  std::vector<std::string> OriginsOf(const std::string& column) const override {
    const Names names = inputs_.Of(column, asset_);
    return {names.begin(), names.end()};
  }

  ColumnLineage LineageOf(const std::string& column) const override {
    return inputs_.LineageOf(column);
  }

  const rules::Plan& plan() const override { return *stages_.back().plan; }

  bool NeedsAllRows() const override {
    if (flow_->reach() == sql::Reach::kOtherRows) return true;
    // Rows from one record share its number, so only one process can tell which of them is last.
    if (flow_->reach() == sql::Reach::kManyRows && MayRepeatKeys()) return true;
    return std::ranges::any_of(stages_, [&](const Stage& stage) {
      return std::ranges::any_of(stage.plan->rules(), [&](const rules::Rule& rule) {
        if (const auto* const test = std::get_if<rules::RowTest>(&rule.test))
          return test->prepare != nullptr;
        return std::holds_alternative<rules::QueryTest>(rule.test) ||
               (std::holds_alternative<rules::KeyTest>(rule.test) && &stage != &stages_.back());
      });
    });
  }

  JobCounts Count(const PassOptions& given, const CountPass& last_pass) override {
    const PassOptions options = WithholdingExposed(given);
    JobCounts counts;
    if (stages_.size() > 1) counts.steps.early = RunEarlyPass(options);
    flow_->Advance();
    counts.pass = last_pass(plan(), *stages_.back().source, options);
    RejectSetAside(options, counts.steps);
    counts.steps.flow = flow_->counts();
    return counts;
  }

  Outcome Settle(const JobCounts& counts, Diagnostics& findings) override {
    Outcome outcome{.rows_read = counts.steps.flow.read};
    for (const Stage& stage : stages_) {
      const PassCounts& pass = &stage == &stages_.back() ? counts.pass : counts.steps.early;
      Outcome part = SettleRules(*stage.plan, *stage.source, pass, findings);
      outcome.rows_accepted = part.rows_accepted;
      outcome.rows_quarantined += part.rows_quarantined;
      MergeResults(outcome.rules, std::move(part.rules));
    }
    SettleSetAside(counts.steps, outcome, findings);
    for (const auto& [step, change] : counts.steps.flow.changes) {
      (change < 0 ? outcome.rows_removed : outcome.rows_added) += std::abs(change);
    }
    if (outcome.rows_removed > 0) RequireFilteredColumns(findings);
    return outcome;
  }

 private:
  bool MayRepeatKeys() const {
    const auto forbids_it = [&](const rules::Rule& rule) {
      return rule.name == asset_.stored_name() + ".primaryKey" &&
             std::holds_alternative<rules::KeyTest>(rule.test);
    };
    return !asset_.primary_key.empty() && std::ranges::none_of(plan().rules(), forbids_it);
  }

  PassCounts RunEarlyPass(const PassOptions& options) {
    Stage& stage = stages_.front();
    flow_->Advance();
    const auto consume = [&](const cast::Batch& batch, Verdict verdict) {
      marks_.Note(*stage.source, batch);
      if (!verdict.rejected.empty()) stage.rows->Reject(batch.origin, verdict.rejected);
      verdict.RejectRepeats();
      if (verdict.rejected.empty() || !options.consume) return;
      const cast::Batch rejected = RejectedOnly(batch, *stage.source, verdict);
      WithholdUnfinishedHashes(rejected, verdict);
      options.consume(rejected, verdict);
    };
    return RunPass(*stage.plan, *stage.source,
                   {.key_memory = options.key_memory,
                    .consume = consume,
                    .finds_repeats = options.finds_repeats});
  }

  // A rejected row may not have reached the step that takes a masked value out of a column.
  PassOptions WithholdingExposed(PassOptions options) const {
    if (exposed_.empty() || !options.consume) return options;
    options.consume = [this, next = std::move(options.consume)](const cast::Batch& batch,
                                                                Verdict verdict) {
      verdict.withheld.resize(asset_.fields.size());
      for (const size_t column : exposed_) verdict.withheld[column] = verdict.rejected;
      next(batch, verdict);
    };
    return options;
  }

  bool InSource(const Field& field) const {
    return std::ranges::contains(flow_->source_columns(), field.stored_name(),
                                 &transform::SourceColumn::name);
  }

  bool BindSteps(const std::vector<transform::SourceColumn>& columns, Diagnostics& findings) {
    stages_.clear();
    inputs_ = {};
    leaks_ = {};
    flow_.emplace(asset_, source_, columns,
                  Flow::Options{.memory_limit = options_.memory_limit / 2,
                                .poll = [this] { Poll(); },
                                .links = options_.links.get(),
                                .marks = &marks_,
                                .op_column = options_.changes.op_column,
                                .delete_values = options_.changes.delete_values,
                                .spelled_columns = options_.changes.spelled_columns,
                                .record_lacks = TestOfRecords(),
                                .rows_before = options_.share.rows_before});
    if (rejects_unknown_) RejectUnknown();
    const transform::Phases phases = transform::SplitPhases(asset_.execution.transformations);
    if (!BindPhase(phases.pre, findings)) return false;
    if (!phases.post.empty()) {
      AddStage();
      if (!BindPhase(phases.post, findings)) return false;
    }
    GuardSecrets(*flow_, leaks_);
    AddStage();
    return true;
  }

  bool Merges() const { return rules::MergedInto(asset_, options_.context) != nullptr; }

  // For `Flow`: makes tests of whether a record lacks one of some columns. Empty unless the run
  // merges records that may lack a column for which their key already has a value.
  std::function<std::function<bool(int64_t)>(const Names&)> TestOfRecords() {
    if (!Merges() || std::ranges::none_of(source_.inputs(), &source::Input::records_may_lack) ||
        !(options_.changes.has_winner || options_.changes.one_by_one ||
          rules::MergedInto(asset_, options_.context)->MayHaveRows())) {
      return nullptr;
    }
    return [this](const Names& columns) {
      std::vector<Names> origins;
      for (const std::string& column : columns) origins.push_back(inputs_.Of(column, asset_));
      return [this, origins](int64_t position) {
        return std::ranges::any_of(
            origins, [&](const Names& names) { return source_.Lacks(position, names); });
      };
    };
  }

  // Refuses a step that combines records in an incremental merge, since each run would compute a
  // group's row, or a total, from its own records alone.
  void NoteCombining(const contract::Transformation& step, Diagnostics& findings) {
    if (options_.context.kept == nullptr && !Merges()) return;
    const sql::Combining combining = CombiningOf(step, *flow_);
    if (combining == sql::Combining::kGroups) inputs_.NoteCombined();
    if (combining == sql::Combining::kNone || !options_.changes.is_increment) return;
    findings.Add(
        At(step.origin,
           {.code = codes::kUnsupported,
            .message = fmt::format("the transformation \"{}\" combines records, and an incremental "
                                   "merge would give it the new ones alone",
                                   step.keyword),
            .hint = "pass --load-mode full, so that each run reads all the records"}));
  }

  void RejectUnknown() {
    std::string failing = "false";
    for (const std::string& name : unknown_) {
      failing += fmt::format(" OR CAST({} AS VARCHAR) <> ''", flow_->Need(name).sql);
    }
    flow_->SetAside({asset_.stored_name() + ".unknownFields",
                     "no value in a column that the contract does not name"},
                    failing);
  }

  bool BindPhase(const std::vector<const contract::Transformation*>& steps, Diagnostics& findings) {
    for (const contract::Transformation* step : steps) {
      try {
        const std::vector<transform::Column> before = flow_->columns();
        NoteCombining(*step, findings);
        transform::BindStep(*step, *flow_);
        inputs_.Note(*step, before, *flow_);
        if (const auto* const filter = std::get_if<contract::step::Filter>(&step->operation)) {
          filtered_by_.insert_range(flow_->Parse(filter->predicate).names);
        }
      } catch (const Error& error) {
        if (error.code() != codes::kInvalidSql && error.code() != codes::kSqlRefused) throw;
        Diagnostic finding = error.diagnostic();
        finding.message =
            fmt::format("the transformation \"{}\": {}", step->keyword, finding.message);
        // A file without a header has a row in its place, whose values must not be suggested.
        const bool has_header =
            std::ranges::any_of(asset_.fields,
                                [&](const Field& field) { return InSource(field); }) &&
            std::ranges::none_of(source_.inputs(), [&](const source::Input& input) {
              return MayNameValues(input, asset_.fields);
            });
        if (!has_header && finding.hint.starts_with("did you mean")) finding.hint.clear();
        findings.Add(At(step->origin, std::move(finding)));
        return false;
      }
    }
    return true;
  }

  // Whether every record has all that the column is made from so far.
  bool IsComplete(const std::string& column) const {
    const Names origins = inputs_.Of(column, asset_);
    return std::ranges::all_of(source_.inputs(), [&](const source::Input& input) {
      const auto has = [&](const std::string& name) {
        return source::FindColumn(input.columns, name).has_value();
      };
      return !input.records_may_lack() &&
             (!input.columns_known || std::ranges::all_of(origins, has));
    });
  }

  void AddStage() {
    const auto use = [&](const std::vector<contract::Rule>& rules) {
      for (const contract::Rule& rule : rules) {
        for (const std::string& name : NamesInRule(rule, *flow_)) flow_->Use(name);
      }
    };
    use(asset_.rules);
    for (const Field& field : asset_.fields) use(field.rules);
    Stage& stage = stages_.emplace_back();
    stage.rows = &flow_->Checkpoint();
    stage.columns = flow_->columns();
    for (const transform::Column& column : stage.columns) {
      if (IsComplete(column.name)) stage.complete_columns.push_back(AsciiLower(column.name));
    }
    stage.traced.emplace(*stage.rows, source_, inputs_, asset_, Merges());
  }

  void ReportLostFields(Diagnostics& findings) const {
    for (const Field& field : asset_.fields) {
      if (!InSource(field) || flow_->Find(field.stored_name()) != nullptr) continue;
      findings.Add(
          At(field.origin, {.code = codes::kMissingColumn,
                            .severity = field.nullable ? Severity::kWarning : Severity::kError,
                            .message = fmt::format("the transformations leave no column \"{}\"",
                                                   field.stored_name()),
                            .hint = "keep the column, or remove the field from the model"}));
    }
    for (const transform::Column& column : flow_->columns()) {
      const bool made = !std::ranges::contains(flow_->source_columns(), column.name,
                                               &transform::SourceColumn::name);
      if (!made || flow_->Declared(column.name) != nullptr || flow_->IsUsed(column.name)) continue;
      RefuseMisspelt(column.name, findings);
      findings.Add({.code = codes::kUnknownColumn,
                    .severity = Severity::kWarning,
                    .message = fmt::format("the transformations make a column \"{}\", which is not "
                                           "in the contract and is not stored",
                                           column.name),
                    .hint = "add it to the model to keep it"});
    }
  }

  // Adds an error if no step fills a field, and the column `made` looks like a misspelling of it.
  void RefuseMisspelt(const std::string& made, Diagnostics& findings) const {
    for (const Field& field : asset_.fields) {
      const std::string& name = field.stored_name();
      rules::SkipList* const skips = options_.context.skips;
      if (flow_->Find(name) != nullptr || !source::IsMisspelling(made, name) ||
          (skips != nullptr && skips->Skips(name + ".spelling"))) {
        continue;
      }
      findings.Add(
          At(field.origin,
             {.code = codes::kMisspeltColumn,
              .message = fmt::format(
                  "the transformations make \"{}\" in place of the column \"{}\"", made, name),
              .hint = fmt::format("make the names agree; if they are different columns, pass {}",
                                  rules::SkipFlag(name + ".spelling"))}));
    }
  }

  void BindRules(Diagnostics& findings) {
    const Names secret = FindSecrets(*flow_);
    for (size_t i = 0; i < asset_.fields.size(); ++i) {
      if (IsExposed(asset_.fields[i], secret)) exposed_.push_back(i);
    }
    stages_.back().asset = asset_;
    if (stages_.size() > 1) {
      StageAssets assets = SplitAsset(asset_, stages_.front().columns, *flow_);
      stages_.front().asset = std::move(assets.before);
      stages_.back().asset = std::move(assets.after);
      without_rules_ = contract_;
      without_rules_.rules.clear();
      without_rules_.service_levels.clear();
    }
    for (Stage& stage : stages_) {
      const bool last = &stage == &stages_.back();
      AddRuleColumns(stage.asset, stage.columns, secret, *flow_);
      if (last) AddInputsRules(stage.asset);
      // Only the last stage demands unique keys, but every stage needs the key to judge a delete.
      // So earlier stages keep the key and let it repeat.
      rules::Changes changes = options_.changes;
      if (!last) changes.has_winner = true;
      changes.complete_columns = stage.complete_columns;
      rules::Context context = options_.context;
      context.rows_will_change = !last;
      // The job has reported on the casts.
      Diagnostics unused;
      stage.source.emplace(*stage.traced, stage.asset.fields, options_.cancelled, unused);
      stage.plan.emplace(last ? contract_ : without_rules_, stage.asset, *stage.source, changes,
                         options_.memory_limit / 8, findings, context);
      if (findings.has_errors()) return;
    }
  }

  // Steps see a null for a lacking column, so what they compute from it would not fit the row.
  void AddInputsRules(contract::Asset& asset) const {
    if (!Merges()) return;
    for (const Field& output : asset_.fields) {
      const std::string& name = output.stored_name();
      const std::vector<std::string> inputs = inputs_.FieldsBehind(name, asset_);
      if (inputs.empty() && inputs_.UnkeptOf(name, asset_).empty()) continue;
      asset.rules.push_back(rules::InputsRule(name, inputs));
    }
  }

  // Adds an error if a merge's input lacks a column that a filter reads. The filter would see a
  // null there, and might drop a change to a stored row that passes it.
  void RequireFilteredColumns(Diagnostics& findings) const {
    if (!Merges() || !rules::MergedInto(asset_, options_.context)->MayHaveRows()) return;
    for (const Field& field : asset_.fields) {
      if (!filtered_by_.contains(AsciiLower(field.stored_name()))) continue;
      const Names origins = inputs_.Of(field.stored_name(), asset_);
      for (const source::Input& input : source_.inputs()) {
        const auto has = [&](const std::string& name) {
          return source::FindColumn(input.columns, name).has_value();
        };
        if (origins.empty() || !input.columns_known || std::ranges::any_of(origins, has)) continue;
        findings.Add(At(field.origin,
                        {.code = codes::kMissingColumn,
                         .message = fmt::format("a filter reads \"{}\", which {} lacks, so it "
                                                "cannot judge the rows that the merge would leave",
                                                field.stored_name(), input.path),
                         .hint = "add the column to the data, or load that file in a run of its "
                                 "own if it holds only deletes"}));
        return;
      }
    }
  }

  // The columns of the rows that were set aside. The last names the check that each has failed.
  std::vector<Field> SetAsideFields() const {
    std::vector<Field> fields = asset_.fields;
    fields.push_back({.name = std::string(transform::kFailedRule)});
    return fields;
  }

  // The rows that a step could not handle fail that step's check and no other.
  void RejectSetAside(const PassOptions& options, StepCounts& counts) {
    const std::vector<Field> fields = SetAsideFields();
    flow_->set_aside().Fill();
    Diagnostics unused;
    const cast::TypedSource rows(flow_->set_aside(), fields, options_.cancelled, unused);
    std::vector<int> columns(fields.size());
    std::ranges::iota(columns, 0);
    const cast::TypedSource::Reader read = rows.StartScan(columns).new_reader();
    for (cast::Batch batch; read(batch);) {
      counts.advice.Note(rows, batch);
      const columnar::ValueBytes rules(*batch.columns.back().raw);
      std::map<std::string_view, columnar::Rows> failed;
      Verdict verdict;
      for (int32_t row = 0; row < batch.rows(); ++row) {
        failed[rules[row]].push_back(row);
        verdict.rejected.push_back(row);
      }
      for (const auto& [rule, picked] : failed) {
        auto& [name, picks] = *counts.set_aside.try_emplace(std::string(rule)).first;
        picks.Add(batch, picked);
        verdict.failures.push_back({.rule = name, .rows = picked});
      }
      WithholdUnjudged(verdict);
      WithholdUnfinishedHashes(batch, verdict);
      if (options.consume) options.consume(batch, verdict);
    }
  }

  void SettleSetAside(StepCounts counts, Outcome& outcome, Diagnostics& findings) {
    const std::vector<transform::Guard>& guards = flow_->guards();
    // A later step might have mended the other columns of these rows.
    std::erase_if(counts.advice.sightings, [&](const auto& sighting) {
      return !counts.set_aside.contains(sighting.first.first + ".type");
    });
    for (const transform::Guard& guard : guards) counts.set_aside.try_emplace(guard.rule);
    for (const auto& [name, picks] : counts.set_aside) {
      const auto guard = std::ranges::find(guards, name, &transform::Guard::rule);
      RuleResult result{.name = name,
                        .status = picks.count > 0 ? Status::kFailed : Status::kPassed,
                        .value = std::to_string(picks.count),
                        .unit = "rows",
                        .expected = guard != guards.end() ? guard->demand : "",
                        .quarantines = true};
      for (const auto& [input, row] : picks.examples) {
        result.examples.push_back({.source = source_.inputs()[input].path, .row = row});
      }
      outcome.rows_quarantined += picks.count;
      MergeResults(outcome.rules, {result});
    }
    const std::vector<Field> fields = SetAsideFields();
    Diagnostics unused;
    counts.advice.Report({flow_->set_aside(), fields, options_.cancelled, unused}, findings);
  }

  // A row that a step set aside was never judged by the rules of its masked columns, whose failure
  // would show that its values are shifted. So the value that the step could not handle is
  // withheld.
  void WithholdUnjudged(Verdict& verdict) const {
    const auto has_rules = [](const Field& field) {
      return HoldsAMask(field) && !field.rules.empty();
    };
    if (std::ranges::none_of(asset_.fields, has_rules)) return;
    for (const Field& field : asset_.fields) {
      columnar::Rows& rows = verdict.withheld.emplace_back();
      for (const Verdict::Failure& failure : verdict.failures) {
        if (!HoldsAMask(field) && failure.rule.starts_with(field.stored_name() + "."))
          rows = columnar::Union(rows, failure.rows);
      }
    }
  }

  // These rows have not been through all the steps, which might turn " Ann" into "ann" before it is
  // hashed. A purge of "ann" would miss the hash of " Ann". So such a value is withheld, which
  // tells the purge that it cannot test the row.
  void WithholdUnfinishedHashes(const cast::Batch& rejected, Verdict& verdict) const {
    verdict.withheld.resize(asset_.fields.size());
    for (size_t i = 0; i < asset_.fields.size(); ++i) {
      const Field& field = asset_.fields[i];
      if (field.mask != contract::Mask::kHash || !inputs_.IsRewritten(field.stored_name()))
        continue;
      const columnar::Rows rows = columnar::SelectBytes(
          *columnar::ToText(rejected.columns[i].raw),
          [](std::string_view value) { return value != AsciiLower(Trim(value)); });
      verdict.withheld[i] = columnar::Union(verdict.withheld[i], rows);
    }
  }

  const contract::Contract& contract_;
  const contract::Asset& asset_;
  NotedSource source_;
  const JobOptions& options_;
  cast::NumberMarks& marks_;
  contract::Contract without_rules_;
  StepInputs inputs_;
  // The names in the filters.
  Names filtered_by_;
  std::optional<Flow> flow_;
  std::deque<Stage> stages_;
  // The source's undeclared columns, by whether the contract does anything with them.
  std::vector<std::string> taken_up_;
  std::vector<std::string> unknown_;
  bool rejects_unknown_ = false;
  Diagnostics leaks_;
  // The fields without a mask that hold a masked value at some step.
  std::vector<size_t> exposed_;
};

void SkipColumnRules(std::vector<contract::Rule>& rules) {
  for (contract::Rule& rule : rules) {
    if (rule.kind != contract::RuleKind::kSql && rule.columns.empty()) continue;
    rule.kind = contract::RuleKind::kNotRunnable;
    rule.skip_reason = "the input has no columns to transform";
  }
}

}  // namespace

void StepCounts::Merge(const StepCounts& other) {
  flow.read += other.flow.read;
  for (const auto& [step, change] : other.flow.changes) flow.changes[step] += change;
  early.Merge(other.early);
  for (const auto& [rule, picks] : other.set_aside) set_aside[rule].Merge(picks);
  advice.Merge(other.advice);
}

bool NeedsStages(const contract::Asset& asset) {
  return !asset.execution.transformations.empty() ||
         asset.execution.schema_policy.unknown_fields == UnknownFields::kQuarantine;
}

std::unique_ptr<StagedPass> StagedPass::Bind(const contract::Contract& contract,
                                             contract::Asset& asset, source::Source& source,
                                             const JobOptions& options, cast::NumberMarks& marks,
                                             Diagnostics& findings) {
  auto stages = std::make_unique<Stages>(contract, asset, source, options, marks);
  const transform::Survey survey{source, asset.fields, asset.text_format, [&] { stages->Poll(); }};
  const auto columns =
      transform::Conclude(options.share.survey ? options.share.survey(survey) : survey.Run());
  if (columns.empty()) {
    SkipColumnRules(asset.rules);
    for (Field& field : asset.fields) SkipColumnRules(field.rules);
    return nullptr;
  }
  stages->Bind(columns, findings);
  return stages;
}

}  // namespace lakepact::pipeline
