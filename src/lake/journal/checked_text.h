#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lakepact::table {

/// `text` after a line with its CRC-32 in eight hexadecimal digits.
std::string WithChecksum(std::string_view text);

/// The text of such a file. Nullopt if it is damaged.
std::optional<std::string_view> CheckedText(std::string_view file);

}  // namespace lakepact::table
