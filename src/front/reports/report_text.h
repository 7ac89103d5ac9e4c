#pragma once

#include <string>

#include "run/pass/report.h"

namespace lakepact::pipeline {

/// The report for a person. It lists the rules that did not pass and counts the others.
std::string RenderText(const Report& report, bool name_asset = false);

/// Whole lines; none if there are no partitions.
std::string RenderText(std::vector<ReplacedPartition> partitions);

}  // namespace lakepact::pipeline
