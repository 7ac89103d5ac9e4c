#include "run/pass/judge.h"

#include <fmt/format.h>
#include <algorithm>

#include "check/rules/skip_list.h"
#include "check/rules/thresholds.h"
#include "support/sql/database.h"

namespace lakepact::pipeline {
namespace {

Status Failure(const rules::Rule& rule) {
  return rule.severity == Severity::kError ? Status::kFailed : Status::kWarned;
}

// Without thresholds, the value must equal `usual`.
RuleResult Judge(const rules::Rule& rule, const std::string& value, std::string_view usual,
                 sql::Trend trend) {
  RuleResult result{.name = rule.name,
                    .value = value,
                    .expected = rules::Describe(rule.thresholds),
                    .asks = rule.asks,
                    .columns = rule.columns};
  bool met = !rule.thresholds.empty() || value == usual;
  bool may_be_met =
      met || rules::MayComeToMeet(value, {contract::Operator::kEqual, {std::string(usual)}}, trend);
  for (const contract::Threshold& threshold : rule.thresholds) {
    if (!rules::Meets(value, threshold)) {
      met = false;
      may_be_met = may_be_met && rules::MayComeToMeet(value, threshold, trend);
    }
    if (rules::LandsOnAnEnd(value, threshold))
      result.reason = "it lies on an end, which belongs to the range";
  }
  result.status = met ? Status::kPassed : Failure(rule);
  result.may_pass_with_more = !met && may_be_met;
  return result;
}

}  // namespace

RuleResult JudgeCount(const rules::Rule& rule, int64_t count, int64_t rows_read) {
  // In a replay the other rows are known by their number, so they could only raise a share.
  const int64_t rows = std::max(rows_read, rule.rows_of_whole);
  const double share =
      rows == 0 ? 0 : 100.0 * static_cast<double>(count) / static_cast<double>(rows);
  RuleResult result =
      Judge(rule, rule.percent ? fmt::format("{}", share) : std::to_string(count), "0",
            rule.percent && rule.rows_of_whole == 0 ? sql::Trend::kWanders : sql::Trend::kRises);
  result.unit = rule.percent ? "percent" : "rows";
  result.quarantines = rule.quarantines();
  // A replay gathers the rows of many inputs, and changes the size of none.
  if (rule.rows_of_whole > 0 && std::holds_alternative<rules::RowCountTest>(rule.test)) {
    result.may_pass_with_more = result.status != Status::kPassed;
  }
  if (!rule.thresholds.empty()) return result;
  result.expected = rule.demand;
  if (std::holds_alternative<rules::RowCountTest>(rule.test)) {
    result.status = Status::kSkipped;
    result.reason = "it has no operator, such as mustBeGreaterThan";
  }
  return result;
}

RuleResult JudgeQuery(const rules::Rule& rule, const rules::QueryTest& query, int64_t rows_read) {
  std::optional<std::string> value;
  try {
    value = query.measure();
  } catch (const Error& error) {
    if (error.code() != codes::kQueryFailed) throw;
    return {.name = rule.name, .status = Failure(rule), .asks = rule.asks, .reason = error.what()};
  }
  if (!value && rows_read == 0) {
    return {
        .name = rule.name, .status = Status::kSkipped, .reason = "there are no rows to measure"};
  }
  if (!value) {
    return {.name = rule.name,
            .status = Failure(rule),
            .expected = rules::Describe(rule.thresholds),
            .asks = rule.asks,
            .reason = "the query gave no value",
            .may_pass_with_more = query.trend != sql::Trend::kUnknown};
  }
  RuleResult result = Judge(rule, *value, "true", query.trend);
  result.unit = query.unit;
  const bool is_boolean = value == "true" || value == "false";
  if (query.confidential && !is_boolean) {
    result.value.reset();
    result.reason = "the value is withheld, since it comes from a masked column";
  }
  if (rule.thresholds.empty() && is_boolean) result.expected = "true";
  if (rule.thresholds.empty() && !is_boolean) {
    result.status = rule.severity == Severity::kError ? Status::kFailed : Status::kSkipped;
    result.may_pass_with_more = false;
    result.reason = "it has no operator, such as mustBe, and its query gives no boolean";
    if (result.status == Status::kFailed) {
      result.reason += fmt::format("; add one, or pass {}", rules::SkipFlag(rule.name));
    }
  }
  return result;
}

}  // namespace lakepact::pipeline
