#pragma once

#include <string>

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// What becomes of a struct's null fields in JSON.
enum class NullFields { kKeep, kOmit };

/// Any array as a plain utf8 array that loses nothing: shortest exact numbers, ISO 8601 dates and
/// times (instants in UTC, with `Z`), `infinity`, UUIDs in 36 characters, and JSON for nested
/// values. Top-level text and bytes pass through unchecked, so the result may hold invalid UTF-8.
ArrayPtr ToText(const ArrayPtr& source, NullFields null_fields = NullFields::kKeep);

/// The rows of a plain text or bytes array that are not valid UTF-8.
Rows InvalidUtf8Rows(const arrow::Array& array);

/// `ToText`, with invalid bytes spelled `\xNN`.
ArrayPtr ToValidText(const ArrayPtr& array);

/// Appends `text` as a JSON string, with invalid bytes spelled `\xNN`.
void AppendJsonString(std::string_view text, std::string& out);

}  // namespace lakepact::columnar
