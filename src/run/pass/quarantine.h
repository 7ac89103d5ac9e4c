#pragma once

#include <string>

namespace lakepact::pipeline {

/// What the quarantine calls a column of its table.
std::string QuarantineName(const std::string& column);

}  // namespace lakepact::pipeline
