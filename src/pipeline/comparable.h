#pragma once

// Brings stored and new values of a masked column into one form, so that rules can compare them.

#include "columnar/arrays.h"

namespace lakepact::pipeline {

/// The mask `hash`, which leaves a hash as it is.
columnar::ArrayPtr HashText(const columnar::ArrayPtr& text);

/// The reverse of the mask `encrypt`. A value that the key does not open stays as it is, since it
/// may be older than the mask. Throws Error with kMaskKey.
columnar::ArrayPtr DecryptText(const columnar::ArrayPtr& text);

}  // namespace lakepact::pipeline
