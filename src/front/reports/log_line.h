#pragma once

// A run as one line of a follower's log. Unlike a report, it holds no value from the data.

#include <string>

#include "run/pass/report.h"

namespace lakepact::pipeline {

/// For a run that committed or was blocked. Both end with a newline.
std::string RenderLogText(const Report& report);
std::string RenderLogJson(const Report& report);

}  // namespace lakepact::pipeline
