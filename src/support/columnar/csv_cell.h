#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace lakepact::columnar {

/// Appends a cell that is not null, since null is nothing. Empty text is quoted, and so is text
/// that starts with white space, which a reader could take for layout or for a blank line.
inline void AppendCsvCell(std::string_view text, std::string& out) {
  const auto is_special = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
  if (!text.empty() && static_cast<unsigned char>(text.front()) > ' ' &&
      std::ranges::none_of(text, is_special)) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace lakepact::columnar
