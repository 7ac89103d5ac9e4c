#pragma once

// Single values as a FieldSpelling has them, in a contract's constraints and in the data alike.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "contract/text_format.h"
#include "support/base/date_pattern.h"

namespace lakepact::contract {

/// The words for `value` in a field that lists none, if it lists those of the opposite.
const std::vector<std::string>& DefaultBooleanWords(bool value);

/// `text` with a point for its decimal character, and without grouping or units. A sign is kept
/// wherever it stands before the digits. Nullopt if dropping something could change the value.
std::optional<std::string> PlainNumber(std::string_view text, const FieldSpelling& spelling);

/// The pattern of `InputSpelling::date_format`. Throws Error with kUnsupported unless it describes
/// a whole date.
DatePattern ReadDateFormat(std::string_view format);

bool IsYearMonth(std::string_view text);

}  // namespace lakepact::contract
