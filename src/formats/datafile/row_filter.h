#pragma once

#include <cstdint>
#include <functional>

#include "lakepact/predicate.h"
#include "support/columnar/arrays.h"

namespace lakepact::datafile {

/// The rows, of `count`, that pass. `column` gives a field's values as `Reader` does, with null
/// where a struct above it is null. Throws Error with kInvalidArgument if a literal is not in its
/// column's physical form.
columnar::Rows MatchingRows(const Predicate& predicate, int64_t count,
                            const std::function<columnar::ArrayPtr(int field_id)>& column);

/// The rows, of `count`, that are not among `rows`.
columnar::Rows OtherRows(const columnar::Rows& rows, int64_t count);

}  // namespace lakepact::datafile
