#pragma once

#include <optional>

#include "check/dialect/builder.h"

namespace lakepact::dialect {

/// `a sign b` for one of `+ - * / %`, with the server's types, rounding and division by zero.
/// Nullopt unless both are numbers.
std::optional<Value> Calculate(const Builder& builder, char sign, const Value& a, const Value& b);

/// AVG of exact numbers, from their sum and their count.
Value Average(const Builder& builder, const SqlType& of, const Value& sum, const Value& count);

}  // namespace lakepact::dialect
