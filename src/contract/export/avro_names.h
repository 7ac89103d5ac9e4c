#pragma once

#include <string>
#include <string_view>
#include <unordered_set>

#include "contract/export/table.h"

namespace lakepact::schema_export {

bool IsAvroName(std::string_view name);

/// A name that a record or an enum may have: a valid one that is not a primitive type's.
bool IsAvroTypeName(std::string_view name);

/// A valid name. Other ASCII becomes `_`, and any other character `_x` and its number in hex.
std::string ToAvroName(std::string_view name);

/// Adds to `taken`, and returns, the first of `name`, `name_2`, `name_3`... that it lacks.
std::string ClaimName(const std::string& name, std::unordered_set<std::string>& taken);

/// Whether the column is text whose allowed values are distinct Avro symbols.
bool IsAvroEnum(const Column& column);

}  // namespace lakepact::schema_export
