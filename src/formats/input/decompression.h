#pragma once

#include <memory>
#include <string_view>

#include "formats/input/byte_stream.h"

namespace lakepact::source {

/// Whether `magic`, the first four bytes, starts a gzip, zstd, bzip2 or xz stream.
bool IsCompressed(std::string_view magic);

/// Unpacks `packed`, which are the bytes of `file` and start with `magic`. It does so twice for a
/// compressed file that an upload has compressed again. Reads throw Error with kCorrupt, or with
/// kUnsupported once bzip2 or xz has passed the limit of expansion.h.
std::unique_ptr<ByteStream> Decompress(std::unique_ptr<ByteStream> packed, std::string_view magic,
                                       const OpenFile& file);

}  // namespace lakepact::source
