#include "run/check_rows.h"

#include <fmt/format.h>
#include <algorithm>
#include <utility>

#include "contract/masks.h"
#include "run/marked_rows.h"
#include "run/pass/failed_rows.h"
#include "run/plan/bound_job.h"
#include "run/plan/remembered.h"
#include "run/plan/rewritten_columns.h"
#include "sources/misspelling.h"
#include "support/base/number.h"
#include "support/sql/database.h"
#include "support/sql/errors.h"

namespace lakepact::app {
namespace {

using pipeline::Outcome;
using pipeline::RuleResult;

// Whether the transformations may have had such a column, although the table lacks it. A near miss
// of a stored name is taken for a slip, unless a step has that name.
bool MayBeUnstored(const Plan& plan, std::string_view column) {
  column.remove_prefix(column.rfind('.') + 1);
  if (StepsName(plan.contract.assets[plan.asset_index], column)) return true;
  return std::ranges::none_of(plan.asset.fields, [&](const contract::Field& field) {
    return source::IsMisspelling(column, field.stored_name());
  });
}

// The column for lack of which the rule could not be bound; empty if there is none.
std::string_view LackingColumn(const Plan& plan, const contract::Rule& rule,
                               const Diagnostic& error) {
  if (error.path.empty() || (error.path != rule.origin.path && error.path != rule.sql.origin.path))
    return {};
  if (error.code != codes::kNotFound) return sql::MissingColumnOf(error);
  for (const std::string& column : rule.columns) {
    if (!std::ranges::contains(plan.asset.fields, column, &contract::Field::stored_name))
      return column;
  }
  return {};
}

// A rule with any other mistake stays, and so stops the check.
void SkipUnboundRules(const Plan& plan, const Diagnostics& errors,
                      std::vector<contract::Rule>& rules, std::vector<contract::Field>& fields) {
  for (contract::Rule& rule : rules) {
    for (const Diagnostic& error : errors.all()) {
      const std::string_view column = LackingColumn(plan, rule, error);
      if (column.empty() || !MayBeUnstored(plan, column)) continue;
      rule.kind = contract::RuleKind::kNotRunnable;
      rule.skip_reason = "it cannot run without the transformations: " + error.message;
    }
  }
  for (contract::Field& field : fields) {
    SkipUnboundRules(plan, errors, field.rules, field.type.children);
  }
}

// Under transformations, a rule may name a column of the input that is not stored.
Plan WithoutRulesOfInput(FileSystem& fs, Plan plan, const Slice& slice) {
  Diagnostics errors;
  const BoundJob trial(fs, plan, *slice.source, slice.traits, errors, {});
  SkipUnboundRules(plan, errors, plan.asset.rules, plan.asset.fields);
  plan.input = plan.asset;
  return plan;
}

std::string AddedValue(const RuleResult& first, int64_t first_rows, const RuleResult& second,
                       int64_t second_rows) {
  const auto rows = [](const RuleResult& rule, int64_t of) {
    const double value = Number::Parse(rule.value.value_or("0")).value().ToDouble();
    return rule.unit == "percent" ? value * static_cast<double>(of) : value;
  };
  const double sum = rows(first, first_rows) + rows(second, second_rows);
  if (first.unit != "percent") return fmt::to_string(static_cast<int64_t>(sum));
  return fmt::to_string(sum / static_cast<double>(first_rows + second_rows));
}

// Keys repeat among a dimension's versions, so its history counts only for the rules that judge
// each row by itself.
void AddHistory(Outcome history, Outcome& outcome) {
  if (history.rows_read == 0) return;
  for (RuleResult& old : history.rules) {
    if (!old.quarantines) continue;
    const auto rule = std::ranges::find(outcome.rules, old.name, &RuleResult::name);
    if (rule == outcome.rules.end()) {
      outcome.rules.push_back(std::move(old));
      continue;
    }
    old.value = AddedValue(*rule, outcome.rows_read, old, history.rows_read);
    if (rule->status == pipeline::Status::kFailed) {
      rule->value = old.value;
    } else {
      *rule = std::move(old);
    }
  }
  outcome.rows_read += history.rows_read;
  outcome.rows_accepted += history.rows_accepted;
  outcome.rows_quarantined += history.rows_quarantined;
  if (outcome.samples.rows.empty()) outcome.samples.columns = history.samples.columns;
  outcome.samples.rows.append_range(history.samples.rows);
}

class RowChecker {
 public:
  RowChecker(FileSystem& fs, Executors& executors, const Plan& plan, const Slice& slice)
      : fs_(fs), plan_(plan), slice_(slice), executor_(executors.Begin(plan, slice)) {}

  // Nullopt if no row could be checked.
  std::optional<Outcome> Check(Diagnostics& findings) {
    if (!plan_.layout || (plan_.layout->left_out.empty() && !plan_.layout->current)) {
      return Judge(*slice_.source, findings);
    }
    const StoredLayout& layout = *plan_.layout;
    source::Source& table = *slice_.source;
    if (!layout.current) return Judge(*PickMarkedRows(table, {}, layout.left_out), findings);
    std::optional<Outcome> outcome =
        Judge(*PickMarkedRows(table, {*layout.current}, layout.left_out), findings);
    if (!outcome) return std::nullopt;
    std::vector<RowMark> others = layout.left_out;
    others.push_back(*layout.current);
    // Its warnings would only repeat those of the current versions.
    Diagnostics found;
    std::optional<Outcome> history = Judge(*PickMarkedRows(table, {}, others), found);
    for (const Diagnostic& finding : found.all()) {
      if (finding.severity == Severity::kError) findings.Add(finding);
    }
    if (history) AddHistory(*std::move(history), *outcome);
    return outcome;
  }

  const std::shared_ptr<pipeline::FailedRows>& failed_rows() const { return failed_; }

 private:
  std::optional<Outcome> Judge(source::Source& rows, Diagnostics& findings) {
    const BoundJob bound(fs_, plan_, rows, slice_.traits, findings, executor_->ForJob());
    if (findings.has_errors()) return std::nullopt;
    const pipeline::Job& job = bound.job();
    if (!plan_.request.check.keeps_failed_rows) return executor_->Check(job, findings);
    // Nothing says which columns of such an asset have to be masked.
    contract::ReportUnknownLabels(job.asset(), Severity::kError, findings);
    if (findings.has_errors()) return std::nullopt;
    if (!failed_) failed_ = std::make_shared<pipeline::FailedRows>(job);
    const auto keep = [&](const cast::Batch& batch, const pipeline::Verdict& verdict) {
      failed_->Add(job, batch, verdict);
    };
    return job.Settle({job.Count(keep)}, findings);
  }

  FileSystem& fs_;
  const Plan& plan_;
  const Slice& slice_;
  std::unique_ptr<pipeline::Executor> executor_;
  std::shared_ptr<pipeline::FailedRows> failed_;
};

void CheckAsPlanned(FileSystem& fs, Executors& executors, const Plan& plan, const Slice& slice,
                    pipeline::Report& report, Diagnostics& findings) {
  RowChecker checker(fs, executors, plan, slice);
  std::optional<Outcome> outcome = checker.Check(findings);
  if (!outcome) return;
  if (plan.layout) {
    RequireStoredKinds(plan.asset, *plan.stored, findings);
    RequireStoredMasks(plan.asset, *plan.stored, findings);
  }
  report.outcome = *std::move(outcome);
  report.failed_rows = checker.failed_rows();
  report.passed =
      !findings.has_errors() &&
      !std::ranges::contains(report.outcome.rules, pipeline::Status::kFailed, &RuleResult::status);
}

}  // namespace

void CheckRows(FileSystem& fs, Executors& executors, const Plan& plan, const Slice& slice,
               pipeline::Report& report, Diagnostics& findings) {
  if (plan.layout && plan.layout->is_transformed) {
    CheckAsPlanned(fs, executors, WithoutRulesOfInput(fs, plan, slice), slice, report, findings);
  } else {
    CheckAsPlanned(fs, executors, plan, slice, report, findings);
  }
}

}  // namespace lakepact::app
