#pragma once

#include "formats/input/text_options.h"
#include "formats/xlsx/shared_strings.h"
#include "formats/xlsx/workbook.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// Several sheets of a workbook could be the one to read.
inline constexpr Code kAmbiguousSheet{"ambiguous-sheet"};
}  // namespace lakepact::codes

namespace lakepact::xlsx {

/// The sheet that `options` name, or else the only one that has the expected columns. Throws Error
/// with kNotFound or kAmbiguousSheet, which list the sheets to choose from.
const Sheet& ChooseSheet(const Workbook& book, SharedStrings& strings,
                         const source::TextOptions& options);

}  // namespace lakepact::xlsx
