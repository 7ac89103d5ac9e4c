#pragma once

#include <string>
#include <vector>

#include "lakepact/file_system.h"
#include "sinks/connector.h"

namespace lakepact::sink {

/// Every table of the warehouse, which need not exist.
std::vector<Destination> TablesIn(FileSystem& fs, const std::string& warehouse);

}  // namespace lakepact::sink
