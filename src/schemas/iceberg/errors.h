#pragma once

#include <fmt/format.h>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::iceberg {

/// Throws Error with kInvalidArgument.
template <typename... Args>
[[noreturn]] void Refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(codes::kInvalidArgument, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace lakepact::iceberg
