#pragma once

// The decimal mark is one decision for a whole file, even if a run takes only some of its rows.

#include "run/slice/intake_parts.h"

namespace lakepact::app {

/// Tells the run if any row of `source` has a decimal comma, unless the mark is declared.
void FindDecimalCommas(IntakeContext& context, source::Source& source);

/// The same, if the table may not remember what the first rows of a file that has grown showed.
void FindDecimalCommasInEarlierRows(IntakeContext& context, source::Source& source);

}  // namespace lakepact::app
