#pragma once

#include <string>
#include <string_view>

#include "contract/model.h"
#include "support/columnar/arrays.h"

namespace lakepact::pipeline {

inline constexpr std::string_view kRedacted = "***REDACTED***";

/// Applies the field's mask, or else those of the fields inside it. Null stays null. In a field
/// that is `already_masked`, so does any value that looks like the mask's result. Throws Error with
/// kMaskKey if it needs a salt or a key and has none, or if such a value has another key.
columnar::ArrayPtr MaskValues(const contract::Field& field, const columnar::ArrayPtr& values);

/// Whether `value` could be what the field's mask makes of some text.
bool IsResultOfMask(const contract::Field& field, std::string_view value);

/// The mask `hash` with this salt.
columnar::ArrayPtr HashWith(const std::string& salt, const columnar::ArrayPtr& text);

/// Text that is not null becomes `kRedacted`.
columnar::ArrayPtr Redact(const arrow::Array& text);

}  // namespace lakepact::pipeline
