#pragma once

#include <optional>
#include <string_view>

#include "contract/model.h"
#include "contract/reader.h"
#include "support/base/node.h"
#include "support/base/number.h"

namespace lakepact::contract {

/// In the order of Rounding.
inline constexpr std::string_view kRoundingNames[] = {"none", "half-up", "half-even", "down"};

/// A time then has at most the six fractional digits that a table keeps.
void SetRounding(Rounding rounding, Type& type);

/// Gives `type` the rounding that `node` names, if it has a value.
void ReadRounding(const Node& node, Type& type, Reader& reader);

/// Whether `value` rounds to the step above its floor. `as_negative` has kDown and a tie under
/// kHalfUp go the other way, as they do for a number below zero.
bool RoundsUp(const Number::Scaled& value, Rounding rounding, bool as_negative = false);

/// As `ParseDecimal`, but digits beyond the scale are rounded away, unless `rounding` is kNone.
std::optional<Int128> ParseRounded(std::string_view text, int scale, Rounding rounding);

}  // namespace lakepact::contract
