#pragma once

#include "lakepact/iceberg/schema.h"

namespace lakepact::iceberg {

/// Checks a field and all within it, and gives each default its one spelling. Throws Error with
/// kInvalidArgument.
void NormalizeField(Field& field);

/// Throws Error with kInvalidArgument unless the field may identify rows.
void CheckIdentifier(const Schema& schema, int id);

}  // namespace lakepact::iceberg
