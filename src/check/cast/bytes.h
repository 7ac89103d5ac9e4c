#pragma once

// Bytes as databases write them in text. PostgreSQL writes `\x` and then two hex digits for each
// byte. DuckDB writes `\xNN` for each byte that is not printable, and the others as they are. A
// few texts fit both: `\x0012` is two bytes to PostgreSQL and three to DuckDB.

#include <optional>
#include <string>
#include <string_view>

#include "check/cast/scalar.h"

namespace lakepact::cast {

enum class ByteSpelling { kUnknown, kPostgres, kDuckDb };

/// Whether the two databases mean different bytes by `text`.
bool IsAmbiguousBytes(std::string_view text);

/// The bytes that `text` spells; text without escapes is its own bytes. Nullopt if it starts like
/// an escape and is none, or if it is ambiguous and `spelling` is unknown.
std::optional<std::string> ReadBytes(std::string_view text, ByteSpelling spelling);

/// `ReadBytes` of each value of a plain text array, whose spelling is unknown.
ScalarResult ReadBytes(const columnar::ArrayPtr& text);

/// A plain text array with the values that only `spelling` explains in a spelling that has one
/// meaning.
columnar::ArrayPtr SettleBytes(const columnar::ArrayPtr& text, ByteSpelling spelling);

}  // namespace lakepact::cast
