#pragma once

// Digests are XXH3-128, as 32 hex digits.

#include <string>
#include <string_view>
#include <vector>

#include "lakepact/file_system.h"

namespace lakepact::source {

std::string DigestFile(const InputFile& file);
std::string DigestText(std::string_view text);

/// One digest for `digests`, whatever their order.
std::string CombineDigests(std::vector<std::string> digests);

}  // namespace lakepact::source
