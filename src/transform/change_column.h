#pragma once

#include <string_view>

namespace lakepact::transform {

/// The operation column that a source table adds to its changes: `D` or `U`. The contract does not
/// know of it, so `select` keeps it and `filter` keeps the deletes.
inline constexpr std::string_view kChangeColumn = "_change_type";

}  // namespace lakepact::transform
