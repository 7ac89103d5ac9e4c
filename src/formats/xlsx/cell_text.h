#pragma once

// The text of a cell's value, as the casts read it.

#include <optional>
#include <string>
#include <string_view>

#include "formats/xlsx/cell_styles.h"

namespace lakepact::xlsx {

/// The 15 significant digits that Excel shows at full precision, so `0.30000000000000004` is `0.3`.
/// A whole number that is stored with all its digits keeps them. Nullopt if `stored` is no number.
std::optional<std::string> NumberText(std::string_view stored);

/// A count of days as an ISO 8601 date, time or timestamp, to the millisecond. It has the parts
/// that `style` shows, and any other that is not zero. Nullopt if Excel could not show it either.
std::optional<std::string> MomentText(std::string_view stored, CellStyle style,
                                      bool counts_from_1904);

/// Decodes `_x000D_` and the like, which stand for characters that XML cannot hold.
std::string Unescaped(std::string text);

}  // namespace lakepact::xlsx
