#pragma once

// The facets of OpenLineage's events, and the datasets that carry them.

#include <string_view>

#include "run/notify/run_facts.h"
#include "support/base/json.h"

namespace lakepact::notify {

/// `body` as the facet that the specification calls `name`, in this version of its schema.
Json Facet(std::string_view name, std::string_view version, const Json& body);

/// The URI that names this program in events.
std::string_view Producer();

/// The source and the links. Once the run has ended, the source has its counts and rules.
Json InputDatasets(const RunFacts& run, bool has_ended);

/// The target, and its quarantine if rows went there.
Json OutputDatasets(const RunFacts& run, bool has_ended);

}  // namespace lakepact::notify
