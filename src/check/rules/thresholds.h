#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "contract/model.h"
#include "support/sql/trend.h"

namespace lakepact::rules {

/// Numbers compare exactly, booleans as 0 and 1, and anything else as text. NaN meets nothing.
bool Meets(std::string_view value, const contract::Threshold& threshold);

/// `value` is one of the ends of a range, which tools disagree about.
bool LandsOnAnEnd(std::string_view value, const contract::Threshold& threshold);

/// A count of zero meets them all, and no other count can.
bool ToleratesNone(const std::vector<contract::Threshold>& thresholds, bool percent);

/// Such as `< 5` or `between 1 and 9`.
std::string Describe(const std::vector<contract::Threshold>& thresholds);

/// Whether a value that does not meet the threshold could come to, by moving as `trend` says.
bool MayComeToMeet(std::string_view value, const contract::Threshold& threshold, sql::Trend trend);

}  // namespace lakepact::rules
