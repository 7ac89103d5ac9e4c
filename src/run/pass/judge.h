#pragma once

// Turns a rule's measurement into its line of the report.

#include <cstdint>

#include "check/rules/rule.h"
#include "run/pass/report.h"

namespace lakepact::pipeline {

RuleResult JudgeCount(const rules::Rule& rule, int64_t count, int64_t rows_read);

/// Runs the query. One that fails on the data fails its rule.
RuleResult JudgeQuery(const rules::Rule& rule, const rules::QueryTest& query, int64_t rows_read);

}  // namespace lakepact::pipeline
