#pragma once

// A cell stores a date as a number. Only the number format of its style says that it is a date.

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/xlsx/package.h"

namespace lakepact::xlsx {

/// What a number format shows.
struct CellStyle {
  bool has_date = false;
  bool has_time = false;
  /// Hours go on past 24, as under `[h]:mm`.
  bool is_duration = false;
  /// The width to which a format such as `00000` pads a code with zeros; otherwise 0.
  uint8_t padded_width = 0;

  bool is_temporal() const { return has_date || has_time; }
};

/// For a format such as `#,##0.00` or `d-mmm-yy h:mm`.
CellStyle StyleOfFormat(std::string_view format);

/// By the index that a cell gives as its style. Throws Error with kCorrupt.
std::vector<CellStyle> ReadCellStyles(const Package& package, std::string_view part);

}  // namespace lakepact::xlsx
