#pragma once

#include <string>
#include <string_view>

namespace lakepact::rules {

using FormatTest = bool (*)(std::string_view);

/// The test for a named form of text, such as `email`, or null if there is none.
FormatTest FindStringFormat(std::string_view name);

/// `did you mean "x"?` if `name` is a slip for a form that has a test; otherwise empty.
std::string SuggestStringFormat(std::string_view name);

}  // namespace lakepact::rules
