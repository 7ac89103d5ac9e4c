#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::source {

/// The column named exactly `wanted`, or else the only one that differs from it just in case and
/// surrounding space, or else also in spaces for underscores. Every format matches names by this
/// rule.
std::optional<size_t> FindColumn(const std::vector<std::string>& file_columns,
                                 std::string_view wanted);

/// Calls the columns without a name `(unnamed 1)` and so on. `FindColumn` finds them by those names
/// in the original header too.
void NameUnnamedColumns(std::vector<std::string>& columns);

/// A name that `columns` holds twice. Unnamed columns do not count.
std::optional<std::string_view> FindRepeatedColumn(const std::vector<std::string>& columns);

/// Throws Error with kCorrupt, naming `path`, if a name is repeated.
void RequireDistinctColumns(const std::vector<std::string>& columns, std::string_view path);

}  // namespace lakepact::source
