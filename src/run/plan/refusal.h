#pragma once

// A setting that would change the result and that nothing carries out is refused by name.

#include <fmt/format.h>
#include <algorithm>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/base/origin.h"
#include "support/base/text.h"

namespace lakepact::app {

inline constexpr std::string_view kRemove = "remove it from the contract";

inline void Refuse(Diagnostics& findings, const Origin& origin, std::string_view what,
                   std::string_view hint) {
  findings.Add(At(origin, {.code = codes::kUnsupported,
                           .message = fmt::format("{} is not supported", what),
                           .hint = std::string(hint)}));
}

/// `words` are separated by spaces; a leading space admits the empty word.
inline bool IsOneOf(std::string_view word, std::string_view words) {
  return std::ranges::contains(Split(words, ' '), word);
}

}  // namespace lakepact::app
