#include "run/pass/job.h"

#include <fmt/format.h>
#include <algorithm>
#include <set>

#include "check/cast/exports.h"
#include "check/cast/spelling.h"
#include "check/transform/links.h"
#include "contract/storage_type.h"
#include "formats/input/columns.h"
#include "run/pass/columns.h"
#include "run/pass/comparable.h"
#include "run/pass/misspelt_columns.h"
#include "run/pass/schema_policy.h"
#include "run/pass/shifted_values.h"
#include "run/pass/staged_pass.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::pipeline {
namespace {

// Most engines that read the table, and our own SQL, ignore the case of names.
void RequireDistinctNames(const std::vector<contract::Field>& fields, Diagnostics& findings) {
  std::set<std::string> seen;
  for (const contract::Field& field : fields) {
    if (!seen.insert(AsciiLower(field.stored_name())).second) {
      findings.Add(At(field.origin,
                      {.code = codes::kUnsupported,
                       .message = fmt::format("\"{}\" differs from another column only in case",
                                              field.stored_name()),
                       .hint = "rename one of them"}));
    }
  }
}

// Two keys that round to the same double would be one row.
void RequireExactKeys(contract::Asset& asset) {
  for (contract::Field& field : asset.fields) {
    if (field.type.kind == contract::TypeKind::kFloat && field.type.bits == 64 &&
        std::ranges::contains(asset.primary_key, field.stored_name())) {
      field.type.is_exact = true;
    }
  }
}

const contract::Field& FindOrAddColumn(std::vector<contract::Field>& fields,
                                       const std::string& name) {
  const auto found = std::ranges::find_if(fields, [&](const contract::Field& field) {
    return EqualsIgnoreAsciiCase(field.stored_name(), name);
  });
  return found != fields.end() ? *found : fields.emplace_back(contract::Field{.name = name});
}

// Whether the rule reads the source again, apart from the pass. One that counts keys does so to
// name the repeated keys.
bool LooksAgain(const rules::Rule& rule) {
  if (const auto* const test = std::get_if<rules::RowTest>(&rule.test))
    return test->prepare != nullptr;
  return std::holds_alternative<rules::KeyTest>(rule.test) ||
         std::holds_alternative<rules::QueryTest>(rule.test);
}

}  // namespace

Job::Job(const contract::Contract& contract, const contract::Asset& asset, source::Source& source,
         JobOptions options, Diagnostics& findings)
    : asset_(asset),
      options_(std::move(options)),
      rows_(source),
      marks_(asset.text_format.fields_match != contract::FieldsMatch::kUnset) {
  if (asset_.fields.empty()) {
    findings.Add(
        At(asset_.origin, {.code = codes::kMissingColumn,
                           .message = fmt::format("\"{}\" declares no columns", asset_.name),
                           .hint = "list them under its properties"}));
  }
  for (contract::Field& field : asset_.fields) contract::CompleteShape(field, findings);
  cast::InheritSpellings(asset_);
  cast::NoteExporter(contract::SystemOf(contract.servers), asset_.fields);
  RequireDistinctNames(asset_.fields, findings);
  RequireExactKeys(asset_);
  OverrideMasks(asset_, options_.masks);
  ApplyCastToString(asset_);
  if (findings.has_errors()) return;

  input_ = asset_;
  if (std::string& name = options_.changes.op_column; !name.empty()) {
    name = FindOrAddColumn(input_.fields, name).stored_name();
  }
  source_.emplace(source, input_.fields, options_.cancelled, findings);
  if (options_.links) {
    options_.context.attach_links = std::bind_front(&transform::Links::Attach, options_.links);
  }
  AddConversions(options_.context);
  if (NeedsStages(input_)) {
    stages_ = StagedPass::Bind(contract, input_, source, options_, marks_, findings);
    if (findings.has_errors()) return;
  }
  if (!stages_) {
    plan_.emplace(contract, input_, *source_, options_.changes, options_.memory_limit / 2, findings,
                  options_.context);
  }
  if (options_.share.skips_headers) return;
  std::vector<size_t> with_header;
  for (size_t i = 0; i < source.inputs().size(); ++i) {
    (source.inputs()[i].columns_known ? with_header : inputs_without_header_).push_back(i);
  }
  CompareHeaders(with_header, /*pooled=*/false, findings);
}

Job::~Job() = default;

std::vector<std::string> Job::OriginsOf(const cast::FieldRef& field) const {
  return stages_ ? stages_->OriginsOf(field.name) : std::vector{field.name};
}

ColumnLineage Job::LineageOf(const contract::Field& field) const {
  return stages_ ? stages_->LineageOf(field.stored_name())
                 : ColumnLineage{.columns = {field.stored_name()}};
}

void Job::CompareHeaders(const std::vector<size_t>& inputs, bool pooled,
                         Diagnostics& findings) const {
  RequireOperations(inputs, findings);
  std::vector<contract::Field> fields = ExpectedColumns();
  if (stages_) fields = stages_->SourceFields(std::move(fields));
  if (fields.empty()) return;
  std::vector<source::Input> headers;
  headers.reserve(inputs.size());
  for (const size_t input : inputs) headers.push_back(rows_.inputs()[input]);
  for (source::Input& header : headers) {
    std::erase_if(header.columns, [&](const std::string& name) {
      const auto is_it = [&](const contract::Field& field) {
        return source::FindColumn({name}, field.stored_name()).has_value();
      };
      return (std::ranges::contains(header.derived_columns, name) ||
              std::ranges::contains(options_.ignored_columns, name)) &&
             std::ranges::none_of(fields, is_it);
    });
  }
  if (pooled) headers = {Pooled(headers)};
  Diagnostics differences;
  CompareColumns(fields, headers, differences);
  // An absent required column is an error already, which suggests the other name.
  Diagnostics misspelt;
  FindMisspeltColumns(fields, rows_, inputs, options_.context.skips, misspelt);
  if (differences.has_errors() || !misspelt.has_errors()) {
    ApplySchemaPolicy(asset_.execution.schema_policy, differences, findings);
  } else {
    for (const Diagnostic& finding : misspelt.all()) findings.Add(finding);
  }
}

// Without its operation column, change data would put back the rows that it is meant to delete.
void Job::RequireOperations(const std::vector<size_t>& inputs, Diagnostics& findings) const {
  const std::string& name = options_.changes.earlier_op_column;
  const auto is_named = [&](const contract::Field& field) {
    return EqualsIgnoreAsciiCase(field.stored_name(), name);
  };
  const auto has_it = [&](size_t i) {
    return source::FindColumn(rows_.inputs()[i].columns, name).has_value();
  };
  if (name.empty() || std::ranges::any_of(asset_.fields, is_named) ||
      std::ranges::none_of(inputs, has_it)) {
    return;
  }
  findings.Add(
      {.code = codes::kInvalidArgument,
       .message = fmt::format(
           "earlier runs took \"{}\" as the operation column, and this one would ignore it", name),
       .hint = fmt::format("pass --op-column {}; if the column now means something else, declare "
                           "it in the contract",
                           name)});
}

// A file of deletes may lack every column that a delete does not need.
std::vector<contract::Field> Job::ExpectedColumns() const {
  std::vector<contract::Field> fields = input_.fields;
  for (const std::string& name : options_.known_columns) FindOrAddColumn(fields, name);
  const rules::Changes& changes = options_.changes;
  if (changes.op_column.empty()) return fields;
  for (contract::Field& field : fields) {
    const std::string& name = field.stored_name();
    if (std::ranges::contains(changes.order_columns, name)) continue;
    field.required = (name == changes.op_column && changes.without_operations.empty()) ||
                     std::ranges::contains(asset_.primary_key, name);
    field.nullable = !field.required;
  }
  return fields;
}

const rules::Plan& Job::plan() const { return stages_ ? stages_->plan() : plan_.value(); }

bool Job::NeedsAllRows() const { return stages_ && stages_->NeedsAllRows(); }

JobCounts Job::Count(decltype(PassOptions::consume) consume, const CountPass& pass) const {
  const rules::KeptRows* const kept = options_.context.kept;
  if (!stages_ && std::ranges::none_of(plan_->rules(), LooksAgain) &&
      (kept == nullptr || !kept->rejects_more)) {
    rows_.ExpectLastScan();
  }
  Sampler sampler;
  const auto observe = [&, shifted = ShiftedValues(*source_, asset_.primary_key)](
                           const cast::Batch& batch, Verdict verdict) {
    shifted.Withhold(batch, verdict);
    marks_.Note(*source_, batch);
    sampler.Add(*source_, batch, verdict);
    if (consume) consume(batch, verdict);
  };
  const PassOptions options{.key_memory = options_.memory_limit / 4,
                            .consume = observe,
                            .progress = options_.progress,
                            .finds_repeats = options_.finds_repeats};
  JobCounts counts =
      stages_ ? stages_->Count(options, pass) : JobCounts{.pass = pass(*plan_, *source_, options)};
  counts.samples = sampler.kept();
  marks_.NoteUndeclared(*source_);
  counts.marks = marks_.seen();
  return counts;
}

Outcome Job::Settle(std::vector<JobCounts> shares, Diagnostics& findings) const {
  JobCounts all;
  Sampler sampler;
  for (JobCounts& share : shares) {
    all.pass.Merge(share.pass);
    all.steps.Merge(share.steps);
    sampler.Merge(std::move(share.samples));
    marks_.Merge(share.marks);
  }
  Outcome outcome =
      stages_ ? stages_->Settle(all, findings) : SettleRules(*plan_, *source_, all.pass, findings);
  outcome.masks = ListMasks(source_->fields());
  outcome.samples = std::move(sampler).Finish();
  marks_.Report(*source_, options_.had_decimal_commas, findings);
  const std::string& mark = asset_.text_format.decimal_char;
  if (options_.links && (mark == "," || (mark.empty() && (options_.had_decimal_commas ||
                                                          marks_.seen().against_points())))) {
    options_.links->RefuseDoubtfulPoints(findings);
  }

  std::vector<size_t> now_known;
  for (const size_t i : inputs_without_header_) {
    if (!source_->inputs()[i].columns.empty()) now_known.push_back(i);
  }
  if (!now_known.empty()) CompareHeaders(now_known, /*pooled=*/true, findings);
  return outcome;
}

}  // namespace lakepact::pipeline
