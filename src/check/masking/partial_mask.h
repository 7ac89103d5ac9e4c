#pragma once

#include <string>
#include <string_view>

namespace lakepact::pipeline {

/// The mask `partial`, by `format` unless that is empty. It shows at most half of the letters and
/// digits that identify: those before the `@` of an email address, and all of any other text.
std::string MaskPartly(std::string_view format, std::string_view text);

}  // namespace lakepact::pipeline
