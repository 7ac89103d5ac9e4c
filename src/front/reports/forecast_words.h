#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "run/pass/report.h"

namespace lakepact::pipeline {

/// One line of a dry run's report, not yet escaped. Without a label, it continues the last.
struct ForecastLine {
  std::string_view label;
  std::string text;
};

/// What the run would read.
std::vector<ForecastLine> DescribeReads(const Forecast& forecast);
/// What it would create, evolve, change and replace.
std::vector<ForecastLine> DescribeWrites(const Forecast& forecast);

}  // namespace lakepact::pipeline
