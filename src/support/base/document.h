#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "lakepact/diagnostic.h"
#include "support/base/json.h"

namespace lakepact {

/// Both count from 1. Columns count code points.
struct Position {
  size_t line = 1;
  size_t column = 1;
  friend constexpr bool operator==(Position, Position) = default;
};

/// A named text that spans point into. The text is UTF-8 without a byte order mark.
struct Document {
  std::string name;
  std::string text;
  /// The cache of `Locate`. Reset it after changing `text`.
  mutable std::shared_ptr<const std::vector<Position>> landmarks;
};

/// The position of a byte offset, in constant time after the first call. Thread-safe.
Position Locate(const Document& document, size_t offset);

/// `bytes` as UTF-8 without a byte order mark. They are UTF-8 unless such a mark says otherwise.
/// What was malformed stays malformed, so that a parser can point at it.
std::string DecodeText(std::string bytes);

/// `name:14:22: error[code]: message`, then the path and the hint on lines of their own.
/// `document` may be null. Control characters are escaped. Ends with a newline.
std::string RenderText(const Diagnostic& diagnostic, const Document* document);

/// The keys code, severity and message, and where known file, line, column, path and hint.
Json RenderJson(const Diagnostic& diagnostic, const Document* document);

}  // namespace lakepact
