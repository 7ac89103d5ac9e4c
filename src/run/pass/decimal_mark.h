#pragma once

#include <map>
#include <string>

#include "run/pass/job.h"

namespace lakepact::pipeline {

/// Adds what a finished job has shown of the decimal mark to a run's `properties`, which start with
/// what earlier runs knew. Adds an error if that casts doubt on the numbers which those loaded.
void NoteDecimalMark(const Job& job, std::map<std::string, std::string>& properties,
                     Diagnostics& findings);

}  // namespace lakepact::pipeline
