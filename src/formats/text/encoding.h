#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"
#include "lakepact/diagnostic.h"

namespace lakepact::codes {
/// A file's bytes are not text in the encoding in which it is read.
inline constexpr Code kWrongEncoding{"wrong-encoding"};
}  // namespace lakepact::codes

namespace lakepact::source {

bool IsKnownEncoding(std::string_view name);

/// `bytes` as UTF-8 without a byte order mark. They are in `encoding`, or else in the one that
/// their mark names, or else in UTF-8. What does not decode comes out as invalid UTF-8. Throws
/// Error with kWrongEncoding if the mark contradicts `encoding`.
std::unique_ptr<ByteStream> DecodeText(std::unique_ptr<ByteStream> bytes, std::string_view path,
                                       std::string_view encoding);

/// Whether `text`, which came from `DecodeText`, has decoded.
bool HasDecoded(std::string_view text);

/// Throws Error with kWrongEncoding, naming the line of `text` that has not decoded.
[[noreturn]] void FailDecoding(std::string_view text, int64_t first_line, std::string_view path,
                               std::string_view encoding);

}  // namespace lakepact::source
