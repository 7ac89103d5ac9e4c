#pragma once

// What every reader of SQL text has to agree on.

#include <cctype>
#include <string_view>

namespace lakepact {

/// Whether the byte can be part of a name without quotes.
inline bool IsSqlWordByte(char c) {
  return c == '_' || (c & 0x80) != 0 || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// `sql` starts with `/*`. Such comments nest, and one that is left open runs to the end.
inline size_t BlockCommentLength(std::string_view sql) {
  size_t at = 2;
  for (int depth = 1; depth > 0 && at < sql.size();) {
    const std::string_view pair = sql.substr(at, 2);
    const int step = static_cast<int>(pair == "/*") - static_cast<int>(pair == "*/");
    depth += step;
    at += step == 0 ? 1 : 2;
  }
  return at;
}

}  // namespace lakepact
