#pragma once

// Declares the type alone. A file that uses its members includes <nlohmann/json.hpp>.
#include <nlohmann/json_fwd.hpp>

namespace lakepact {

/// Keeps keys in insertion order, so equal input gives equal bytes.
using Json = nlohmann::ordered_json;

}  // namespace lakepact
