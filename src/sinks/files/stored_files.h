#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sinks/connector.h"
#include "sinks/stored_target.h"

namespace lakepact::sink {

/// As `Connector::inspect`.
std::unique_ptr<StoredTarget> InspectFiles(FileSystem& fs, const Destination& destination);

/// What the last run that wrote the files at `path` recorded; nullopt if they are no target.
std::optional<table::StoredMasks> MasksOfFiles(const std::string& path);

}  // namespace lakepact::sink
