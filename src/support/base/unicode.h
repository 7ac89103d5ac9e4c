#pragma once

#include <string>
#include <string_view>

namespace lakepact {

/// Each byte of invalid UTF-8 becomes U+FFFD.
std::u32string CodePoints(std::string_view text);

/// The same, with each letter in lower case.
std::u32string LowerCodePoints(std::string_view text);

}  // namespace lakepact
