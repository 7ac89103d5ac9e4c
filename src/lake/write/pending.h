#pragma once

#include <string_view>

namespace lakepact::table {

/// Under a table's root: where a run on a cluster lists the files that it has yet to commit.
inline constexpr std::string_view kPendingFolder = "lakepact/pending";

}  // namespace lakepact::table
