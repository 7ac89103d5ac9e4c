#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "formats/input/text_options.h"
#include "lakepact/diagnostic.h"

namespace lakepact::source {

/// Whether `CutCsv` and Arrow's parser can read this syntax.
bool IsUsual(const CsvSyntax& syntax);

/// The size of the whole records that `text` starts with. If `at_end`, it ends with a line end.
///
/// A record with a quoted field that never closes, closes before the field's end or swallows other
/// records is added to `misquoted`, and ends with the line on which that field opens. Arrow's
/// chunker would instead run on to the next quote, and take the rows between for one value.
size_t CutCsv(std::string_view text, const CsvSyntax& syntax, bool at_end,
              std::vector<Span>& misquoted);

}  // namespace lakepact::source
