#pragma once

#include <string_view>

namespace lakepact::transform {

/// The operation column that a source table adds to its changes: `D` or `U`. The contract does not
/// know of it, so `select` keeps it and `filter` keeps the deletes.
inline constexpr std::string_view kChangeColumn = "_change_type";

/// Its values instead, if a `filter` is to turn the rows that it rejects into deletes.
inline constexpr std::string_view kFilterDelete = "Delete";
inline constexpr std::string_view kFilterUpsert = "Upsert";

}  // namespace lakepact::transform
