#pragma once

// Brings stored and new values of a masked column into one form, so that rules can compare them.

#include "check/rules/context.h"
#include "support/columnar/arrays.h"

namespace lakepact::pipeline {

/// The mask `hash`. Throws Error with kMaskKey if there is no salt.
columnar::ArrayPtr HashText(const columnar::ArrayPtr& text);

/// The same for a column that has been hashed: a hash stays as it is, and any other value, which is
/// older than the mask, is hashed.
columnar::ArrayPtr HashRest(const columnar::ArrayPtr& text);

/// Gives rules these conversions.
void AddConversions(rules::Context& context);

/// The reverse of the mask `encrypt`. A value that the key does not open stays as it is, since it
/// may be older than the mask. Throws Error with kMaskKey.
columnar::ArrayPtr DecryptText(const columnar::ArrayPtr& text);

}  // namespace lakepact::pipeline
