#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "check/dialect/builder.h"

namespace lakepact::dialect {

/// `CAST(value AS type(numbers))` as the server does it. With `tries`, a value that cannot be cast
/// gives null. Throws Error with kSqlRefused.
Value Cast(const Builder& builder, const Value& value, std::string_view type,
           std::span<const int64_t> numbers, bool tries);

/// `value` as the server writes it, or nullopt if lakepact does not know how.
std::optional<Value> ToText(const Builder& builder, const Value& value);

}  // namespace lakepact::dialect
