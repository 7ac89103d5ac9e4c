#pragma once

#include <memory>

#include "sinks/connector.h"
#include "sinks/stored_target.h"

namespace lakepact::sink {

/// As `Connector::inspect`.
std::unique_ptr<StoredTarget> InspectPaimonTable(FileSystem& fs, const Destination& destination);

}  // namespace lakepact::sink
