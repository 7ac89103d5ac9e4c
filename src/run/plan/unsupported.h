#pragma once

// The settings of a contract that nothing carries out. Each is an error, by its name.

#include "contract/model.h"
#include "lakepact/diagnostic.h"
#include "run/plan/request.h"

namespace lakepact::app {

/// Those that would change rows on their way in.
void RefuseRowSettings(const contract::Asset& asset, Diagnostics& findings);

/// Those of the target and the quarantine, unless a flag replaces them.
void RefuseOutputSettings(const contract::Asset& asset, const RunRequest& run,
                          Diagnostics& findings);

}  // namespace lakepact::app
