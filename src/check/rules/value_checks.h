#pragma once

// Checks on one field's values. Each picks the positions that fail, and null never does.
// A maker returns an empty check if the field's type has no such constraint, or after a finding.

#include <functional>
#include <vector>

#include "check/cast/caster.h"
#include "contract/model.h"

namespace lakepact::rules {

/// Thread-safe.
using ValueCheck = std::function<columnar::Rows(const cast::Column&)>;

enum class Side { kMinimum, kMaximum };

ValueCheck BoundCheck(const cast::Caster& caster, const contract::Bound& bound, Side side,
                      Diagnostics& findings);
ValueCheck MultipleCheck(const cast::Caster& caster, const contract::Literal& step,
                         Diagnostics& findings);
ValueCheck LengthCheck(const contract::Type& type, int64_t limit, Side side);
/// Values that are not text are matched as they print.
ValueCheck PatternCheck(const contract::Literal& pattern, Diagnostics& findings);
ValueCheck FormatCheck(std::string_view format);

/// Picks the values that are, or are not, in `listed`. A value that failed its cast is compared
/// as text, so `N/A` can be listed for a number.
ValueCheck ListedCheck(const cast::Caster& caster, const std::vector<contract::Literal>& listed,
                       bool pick_listed);

/// Picks what either does. One of them may be empty.
ValueCheck Either(ValueCheck a, ValueCheck b);

/// The exception: picks the values that were null or blank in the source.
columnar::Rows PickNulls(const cast::Column& column);

}  // namespace lakepact::rules
