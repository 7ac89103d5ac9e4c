#pragma once

#include <vector>

#include "lakepact/diagnostic.h"
#include "run/pass/report.h"
#include "support/base/document.h"

namespace lakepact::python {

/// What `check` or `run` found. It is `_native.RunResult`, which `lakepact.Report` wraps.
struct RunResult {
  Document contract;
  std::vector<pipeline::Report> reports;
  Diagnostics findings;
};

}  // namespace lakepact::python
