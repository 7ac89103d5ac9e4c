#pragma once

#include <span>
#include <string>

#include "run/pass/report.h"
#include "support/base/document.h"

namespace lakepact::pipeline {

/// JUnit XML: a suite for each report with a case for each rule, and a suite for the findings.
std::string RenderJunit(std::span<const Report> reports, const Diagnostics& findings,
                        const Document& contract);

}  // namespace lakepact::pipeline
