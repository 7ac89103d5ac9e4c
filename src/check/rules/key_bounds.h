#pragma once

#include <vector>

#include "check/cast/typed_source.h"
#include "lakepact/predicate.h"

namespace lakepact::rules {

struct KeyBounds {
  /// Passes every key of the input, and perhaps others. It names a column by its place in the key.
  Predicate filter;
  int64_t rows = 0;
  /// False only if no two inputs have a key in common.
  bool inputs_may_overlap = true;
};

/// Reads the key's columns once. Only top-level integers, decimals, dates, timestamps and text
/// without a mask narrow the result.
KeyBounds FindKeyBounds(const cast::TypedSource& source, const std::vector<cast::FieldRef>& key);

}  // namespace lakepact::rules
