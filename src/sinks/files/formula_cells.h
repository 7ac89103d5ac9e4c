#pragma once

// Keeps a spreadsheet from running the cells of a CSV file as formulas.

#include "support/columnar/arrays.h"

namespace lakepact::sink {

/// Puts an apostrophe before each text that would start a formula, also one that has apostrophes
/// before it already, so that it can be undone. A plain number such as `-5` stays as it is, and so
/// does an array that is not text.
columnar::ArrayPtr GuardFormulas(const columnar::ArrayPtr& cells);

/// The reverse of `GuardFormulas`.
columnar::ArrayPtr UnguardFormulas(const columnar::ArrayPtr& cells);

}  // namespace lakepact::sink
