#pragma once

#include <string>
#include <vector>

#include "run/notify/courier.h"
#include "support/base/json.h"

namespace lakepact::notify {

/// The receivers that the `transport` section of OpenLineage's configuration names. Each is to get
/// every event. One that cannot be used is left out, and `problems` says why without quoting it.
std::vector<Transport> OpenLineageTransports(const Json& section,
                                             std::vector<std::string>& problems);

}  // namespace lakepact::notify
