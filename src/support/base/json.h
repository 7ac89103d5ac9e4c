#pragma once

#include <string>
#include <string_view>

// Declares the type alone. A file that uses its members includes <nlohmann/json.hpp>.
#include <nlohmann/json_fwd.hpp>

namespace lakepact {

/// Keeps keys in insertion order, so equal input gives equal bytes.
using Json = nlohmann::ordered_json;

// Call these and not Json::parse or Json::dump, which take seconds to compile in each caller.

/// Throws Json::exception if the text is not JSON.
Json ReadJson(std::string_view text);
/// The result `is_discarded()` if the text is not JSON.
Json TryReadJson(std::string_view text);

/// One line, unless an indent is given. Bytes that are not UTF-8, as in a file's name, become
/// U+FFFD.
std::string JsonText(const Json& json, int indent = -1);
/// One line. Throws Json::exception on bytes that are not UTF-8.
std::string ExactJsonText(const Json& json);

}  // namespace lakepact
