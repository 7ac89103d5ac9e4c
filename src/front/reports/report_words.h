#pragma once

// The wording that the forms of a report share. Only `Markup` escapes anything.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "run/pass/report.h"

namespace lakepact::pipeline {

/// `1,234`.
std::string Grouped(int64_t count);

/// The rule's value with its unit; empty if it has none.
std::string Measured(const RuleResult& rule);

/// What the rule asks, and anything else that a reader should know, on one line.
std::string Demand(const RuleResult& rule);

/// `Measured`, where the first example lies, and `Demand`.
std::string Detail(const RuleResult& rule);

/// `orders.csv row 3`.
std::string Place(const RowLocation& location);

/// `7 passed, 1 failed`.
std::string RuleCounts(const std::vector<RuleResult>& rules);

/// `email (redact), phone (partial)`.
std::string MaskList(const std::vector<AppliedMask>& masks);

/// `passed`, `failed`, or what was committed and where.
std::string Result(const Report& report);

/// `2026-03-02T08:00:00.250000Z`.
std::string StartTime(const Report& report);

/// `0.25 s from 2026-03-02 08:00:00 UTC, 1.2 KiB read, 3.4 KiB written`.
std::string Cost(const Report& report);

/// Text for an element or a quoted attribute of HTML or XML, escaped first as for a terminal.
std::string Markup(std::string_view text);

}  // namespace lakepact::pipeline
