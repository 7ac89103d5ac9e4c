#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "contract/text_format.h"
#include "support/columnar/arrays.h"

namespace lakepact::cast {

/// The rows of a plain text array that are neither null nor of the form.
columnar::Rows RowsNotInForm(const arrow::Array& text, contract::ValueForm form);

/// Takes the standard alphabet, with its padding.
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace lakepact::cast
