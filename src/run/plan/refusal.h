#pragma once

// A setting that would change the result and that nothing carries out is refused by name.

#include <fmt/format.h>
#include <string_view>

#include "lakepact/diagnostic.h"
#include "support/base/origin.h"

namespace lakepact::app {

inline constexpr std::string_view kRemove = "remove it from the contract";

inline void Refuse(Diagnostics& findings, const Origin& origin, std::string_view what,
                   std::string_view hint) {
  findings.Add(At(origin, {.code = codes::kUnsupported,
                           .message = fmt::format("{} is not supported", what),
                           .hint = std::string(hint)}));
}

}  // namespace lakepact::app
