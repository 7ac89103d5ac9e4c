#pragma once

#include <string_view>

namespace lakepact::source {

/// Orders paths folder by folder, and runs of digits as numbers: `changes-9` is before
/// `changes-10`. Paths that differ only in leading zeros are ordered by their bytes.
bool IsNamedBefore(std::string_view a, std::string_view b);

}  // namespace lakepact::source
