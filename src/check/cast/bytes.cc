#include "check/cast/bytes.h"

#include <arrow/array/builder_binary.h>
#include <cctype>
#include <charconv>

#include "check/cast/changed_text.h"
#include "support/base/prefix.h"
#include "support/columnar/byte_text.h"
#include "support/columnar/select.h"
#include "support/columnar/status.h"

namespace lakepact::cast {
namespace {

using columnar::ArrayPtr;
using columnar::IsPostgresHex;
using Bytes = std::optional<std::string>;

constexpr std::string_view kEscape = "\\x";

std::optional<char> TakeByte(std::string_view& text, size_t digits, int base) {
  unsigned char byte = 0;
  if (text.size() < digits) return std::nullopt;
  const char* const end = &text.front() + digits;
  const auto [stop, error] = std::from_chars(&text.front(), end, byte, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  text.remove_prefix(digits);
  return static_cast<char>(byte);
}

std::string ReadHex(std::string_view text) {
  text.remove_prefix(kEscape.size());
  std::string bytes;
  while (const std::optional<char> byte = TakeByte(text, 2, 16)) bytes += *byte;
  return bytes;
}

// `take_escaped` reads what follows a backslash.
template <typename TakeEscaped>
Bytes Unescape(std::string_view text, TakeEscaped take_escaped) {
  std::string bytes;
  for (size_t at = 0; (at = text.find('\\')) != std::string_view::npos;) {
    bytes += text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::optional<char> byte = take_escaped(text);
    if (!byte) return std::nullopt;
    bytes += *byte;
  }
  return bytes.append(text);
}

// DuckDB escapes only the bytes that need it. Other escapes count only in a text that `SpellBytes`
// would write. So a path such as `C:\x64` is not in DuckDB's spelling.
Bytes ReadDuckDb(std::string_view text) {
  bool is_needless = false;
  const Bytes bytes = Unescape(text, [&](std::string_view& rest) {
    const std::optional<char> byte = TakePrefix(rest, 'x') ? TakeByte(rest, 2, 16) : std::nullopt;
    is_needless |= byte && columnar::IsPlainByte(*byte);
    return byte;
  });
  return bytes && (!is_needless || columnar::SpellBytes(*bytes) == text) ? bytes : std::nullopt;
}

// What PostgreSQL writes under `bytea_output = escape`.
Bytes ReadOctal(std::string_view text) {
  return Unescape(text, [](std::string_view& rest) {
    return TakePrefix(rest, '\\') ? std::optional('\\') : TakeByte(rest, 3, 8);
  });
}

// DuckDB's digits are in upper case, and it escapes no byte without need.
bool StartsAsDuckDbWrites(std::string_view text) {
  if (!TakePrefix(text, kEscape) ||
      text.substr(0, 2).find_first_of("abcdef") != std::string_view::npos) {
    return false;
  }
  const std::optional<char> byte = TakeByte(text, 2, 16);
  return byte && !columnar::IsPlainByte(*byte);
}

// PostgreSQL's hex that has lost a digit, or whose backslash was escaped once more.
bool IsDamagedHex(std::string_view text) {
  if (text.starts_with('\\') && IsPostgresHex(text.substr(1))) return true;
  return IsPostgresHex(text.substr(0, text.size() - 1)) &&
         std::isxdigit(static_cast<unsigned char>(text.back())) != 0 && !StartsAsDuckDbWrites(text);
}

}  // namespace

bool IsAmbiguousBytes(std::string_view text) {
  return text.size() > 4 && StartsAsDuckDbWrites(text) && IsPostgresHex(text);
}

Bytes ReadBytes(std::string_view text, ByteSpelling spelling) {
  if (!text.contains('\\')) return std::string(text);
  if (IsAmbiguousBytes(text)) {
    if (spelling == ByteSpelling::kUnknown) return std::nullopt;
    return spelling == ByteSpelling::kPostgres ? ReadHex(text) : ReadDuckDb(text);
  }
  if (IsPostgresHex(text)) return ReadHex(text);
  if (IsDamagedHex(text)) return std::nullopt;
  Bytes bytes = ReadDuckDb(text);
  if (!bytes && spelling == ByteSpelling::kPostgres) bytes = ReadOctal(text);
  if (!bytes && !text.starts_with(kEscape)) bytes = text;
  return bytes;
}

ScalarResult ReadBytes(const ArrayPtr& text) {
  const columnar::ValueBytes values(*text);
  arrow::BinaryBuilder builder;
  ScalarResult result;
  for (int32_t row = 0; row < text->length(); ++row) {
    const bool present = text->IsValid(row);
    const Bytes bytes = present ? ReadBytes(values[row], ByteSpelling::kUnknown) : std::nullopt;
    if (present && !bytes) result.failed.push_back(row);
    columnar::Check(bytes ? builder.Append(*bytes) : builder.AppendNull());
  }
  result.values = columnar::Unwrap(builder.Finish());
  return result;
}

ArrayPtr SettleBytes(const ArrayPtr& text, ByteSpelling spelling) {
  if (spelling == ByteSpelling::kUnknown) return text;
  const columnar::Rows rows = columnar::SelectBytes(*text, [&](std::string_view value) {
    if (IsAmbiguousBytes(value)) return true;
    return spelling == ByteSpelling::kPostgres && value.contains('\\') && ReadOctal(value);
  });
  const ArrayPtr settled = ChangeText(text, rows, [&](std::string_view value) {
    return ReadBytes(value, spelling).transform(columnar::SpellBytes);
  });
  return settled ? settled : text;
}

}  // namespace lakepact::cast
