#pragma once

#include <string>

#include "run/pass/report.h"
#include "support/base/json.h"

namespace lakepact::pipeline {

/// The counts, the masks and the rules, as a report shows them.
Json ToJson(const Outcome& outcome);

/// The form in which a run's record keeps its outcome: counts and verdicts, and no data value.
Json ToRecordJson(const Outcome& outcome);

/// Throws Json::exception.
Outcome OutcomeOfJson(const Json& json);

/// Throws Error with kCorrupt.
Outcome ParseOutcome(const std::string& text);

}  // namespace lakepact::pipeline
