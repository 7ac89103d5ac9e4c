#pragma once

// Percent-encoding, as in URLs and in the names of Hive's partition folders.

#include <functional>
#include <string>
#include <string_view>

namespace lakepact {

/// Writes `%`, and each byte that `is_special` accepts, as `%` and two hex digits.
std::string PercentEncode(std::string_view text, const std::function<bool(char)>& is_special);

/// A percent sign without two hex digits after it stands for itself, as in Hive.
std::string PercentDecode(std::string_view text);

}  // namespace lakepact
