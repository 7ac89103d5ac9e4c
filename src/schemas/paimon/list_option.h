#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "schemas/paimon/options.h"

namespace lakepact::paimon {

/// The columns that an option lists with commas between them.
std::vector<std::string> ListOption(const Options& options, std::string_view key);

}  // namespace lakepact::paimon
