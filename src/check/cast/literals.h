#pragma once

// Nested values as databases write them in text: PostgreSQL's `{a,"b c",NULL}` and `(1,"a b")`,
// and DuckDB's `[a, 'b,c', NULL]`, `{'x': 1}` and `{k=v}`.

#include <optional>
#include <string>
#include <string_view>

#include "contract/model.h"

namespace lakepact::cast {

/// The value as JSON in which every scalar is a string, for the casts to read by its type. Nullopt
/// if `text` is no literal of the field's shape, which has to be declared.
std::optional<std::string> LiteralAsJson(std::string_view text, const contract::Field& field);

/// `+12345-01-01` for `12345-01-01`: ISO 8601 wants a sign before a year of more than four digits.
/// Nullopt for any other text.
std::optional<std::string> WithSignedYear(std::string_view text);

/// `-1234.50` for `-$1,234.50`, if `physical_type` is PostgreSQL's `money` or an array of it.
std::optional<std::string> MoneyAsNumber(std::string_view text, std::string_view physical_type);

}  // namespace lakepact::cast
