#pragma once

// Bytes as text that reads back to the same bytes, in lakepact and in DuckDB.

#include <string>
#include <string_view>

#include "support/columnar/arrays.h"

namespace lakepact::columnar {

/// Whether DuckDB writes this byte as it is, and not as `\xNN`.
constexpr bool IsPlainByte(char c) {
  return c >= ' ' && c <= '~' && c != '\\' && c != '\'' && c != '"';
}

/// Whether `text` is `\x` and pairs of hex digits, as PostgreSQL writes bytes.
bool IsPostgresHex(std::string_view text);

/// DuckDB's spelling, with one more byte escaped if that could be taken for PostgreSQL's.
std::string SpellBytes(std::string_view bytes);

/// `array` with text by `SpellBytes` in place of bytes, at every depth.
ArrayPtr WithBytesSpelled(const ArrayPtr& array);

}  // namespace lakepact::columnar
