#pragma once

// Why a value failed its cast, where the cause is how many digits it has.

#include <optional>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "support/columnar/arrays.h"

namespace lakepact::cast {

/// For each of `values`, whether the field would take it if it declared a rounding.
std::vector<bool> FitOnceRounded(const columnar::ArrayPtr& values, const contract::Field& field);

/// The unit in which `text` counts from 1970 to a moment between 1973 and 2286, if there is one.
std::optional<contract::Epoch::Unit> LikelyEpochUnit(std::string_view text);

}  // namespace lakepact::cast
