#pragma once

// The one place where Arrow's Status and Result become lakepact::Error, and back.

#include <arrow/result.h>
#include <arrow/status.h>
#include <string_view>
#include <utility>

#include "lakepact/diagnostic.h"

namespace lakepact::columnar {

/// Carries `error` through Arrow, so that `Check` throws it unchanged.
arrow::Status ToStatus(const Error& error);

/// Throws the Error that `status` carries, or else one with `code` and "`context`: message".
[[noreturn]] void Throw(const arrow::Status& status, Code code, std::string_view context);

inline void Check(const arrow::Status& status, Code code = codes::kInternal,
                  std::string_view context = {}) {
  if (!status.ok()) [[unlikely]] {
    Throw(status, code, context);
  }
}

template <typename T>
T Unwrap(arrow::Result<T> result, Code code = codes::kInternal, std::string_view context = {}) {
  Check(result.status(), code, context);
  return std::move(result).ValueUnsafe();
}

}  // namespace lakepact::columnar
