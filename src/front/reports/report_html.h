#pragma once

#include <span>
#include <string>

#include "run/pass/report.h"
#include "support/base/document.h"

namespace lakepact::pipeline {

/// One page for the data's owner, which loads nothing and runs no script.
std::string RenderHtml(std::span<const Report> reports, const Diagnostics& findings,
                       const Document& contract);

}  // namespace lakepact::pipeline
