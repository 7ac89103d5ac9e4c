#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lakepact {

/// Whether a byte or a code point is one of the ASCII digits.
constexpr bool IsDigit(char32_t c) { return c >= '0' && c <= '9'; }

std::string AsciiLower(std::string_view text);
std::string AsciiUpper(std::string_view text);
bool EqualsIgnoreAsciiCase(std::string_view a, std::string_view b);

/// Without ASCII white space at either end.
std::string_view Trim(std::string_view text);

/// Every piece between separators, empty ones included.
std::vector<std::string_view> Split(std::string_view text, char separator);

/// Whether `word` is one of `words`, which spaces separate.
bool IsAmong(std::string_view word, std::string_view words);

/// Such as `1 row` or `2 rows`.
std::string Counted(int64_t count, std::string_view noun);

/// The whole of `text` as a decimal integer.
std::optional<int64_t> ParseInt64(std::string_view text);

/// A size such as `512 mb`, `1GiB` or `4096`. Units are powers of 1024, as in Paimon.
std::optional<int64_t> ParseByteSize(std::string_view text);

/// `did you mean "x"?` when a candidate is close to `word`; otherwise empty.
std::string SuggestClosest(std::string_view word, std::span<const std::string_view> candidates);

/// `SuggestClosest`, or else the list of candidates.
std::string SuggestOneOf(std::string_view word, std::span<const std::string_view> candidates);

/// Text that is safe on a terminal: control characters and invalid UTF-8 become `\xNN`.
std::string Printable(std::string_view text);

/// Valid UTF-8: only the invalid bytes become `\xNN`.
std::string EscapeInvalidUtf8(std::string_view text);

}  // namespace lakepact
