#pragma once

// SQL that gives a decimal comma to text which has decimal points, before a cast that expects one.

#include <string>
#include <string_view>

#include "check/transform/provenance.h"
#include "contract/model.h"

namespace lakepact::transform {

/// `text` with its numbers spelt for a decimal comma. It is wrong only where `DoubtfulPoint` holds.
std::string WithDecimalComma(const std::string& text, const Provenance& provenance);

/// A condition on `text` that it has a number such as `1.255`, which `field` would read with a
/// decimal comma, and whose point may be of either kind. Empty if it never has.
std::string DoubtfulPoint(const std::string& text, const Provenance& provenance,
                          const contract::Field& field);

/// `text`, which is taken from the JSON value `json`, with a decimal comma if that is a number.
std::string WithCommaIfNumber(std::string_view json, std::string_view text);

}  // namespace lakepact::transform
