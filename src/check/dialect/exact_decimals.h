#pragma once

#include "check/dialect/builder.h"

namespace lakepact::dialect {

/// `a * b` or `a / b` of exact numbers, rounded or truncated once, to `type`. DuckDB by itself
/// divides decimals as floats, so that 0.3 / 3 is not 0.1, and its products overflow early.
Value ExactDecimal(const Builder& builder, char sign, const Value& a, const Value& b,
                   const SqlType& type, bool truncates);

}  // namespace lakepact::dialect
