#pragma once

#include <span>
#include <string>

#include "run/pass/report.h"
#include "support/base/document.h"

namespace lakepact::pipeline {

/// The reports with their findings, as one JSON document that ends with a newline. Several are
/// listed under `assets`, beside their totals.
std::string RenderJson(std::span<const Report> reports, const Diagnostics& findings,
                       const Document& contract);

Json ToJson(const std::vector<ReplacedPartition>& partitions);

}  // namespace lakepact::pipeline
