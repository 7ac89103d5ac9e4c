#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact::rules {

/// Replaces `{object}`, `{property}` and their synonyms, with or without `$`, by names that are
/// quoted to suit their place. `property` is a path of names, or empty for a rule on the table.
/// Other braces stay. Throws Error with kInvalidSql for `{property}` when there is none.
std::string FillPlaceholders(std::string_view sql, std::string_view table,
                             const std::vector<std::string>& property);

/// The names that `{word}` stands for, or nullopt if it is no placeholder. Throws as above.
std::optional<std::vector<std::string>> ResolvePlaceholder(
    std::string_view word, std::string_view table, const std::vector<std::string>& property);

}  // namespace lakepact::rules
