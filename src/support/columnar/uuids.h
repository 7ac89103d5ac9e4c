#pragma once

// A UUID travels as Arrow's extension type until a field's type says whether it is text or bytes.
// `ToText` spells it in 36 characters, and `Plain` gives its 16 bytes.

#include <vector>

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

bool IsUuid(const arrow::DataType& type);

/// For each innermost field of `field`, whether its metadata names it a UUID.
std::vector<bool> UuidLeaves(const arrow::Field& field);

/// `array` with the UUID type on those of its innermost arrays that `leaves` marks.
ArrayPtr MarkUuids(const ArrayPtr& array, const std::vector<bool>& leaves);

}  // namespace lakepact::columnar
