#pragma once

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// `array` with plain text and bytes in place of views, at every depth. Polars and DataFusion keep
/// their text as views, which few of Arrow's kernels take.
ArrayPtr WithoutViews(const ArrayPtr& array);

}  // namespace lakepact::columnar
