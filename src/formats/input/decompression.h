#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/input/byte_stream.h"

namespace lakepact::source {

/// Whether `magic`, the first four bytes, starts a gzip or a zstd stream.
bool IsCompressed(std::string_view magic);

/// Unpacks `packed`, whose first four bytes are `magic`. It does so twice for a compressed file
/// that an upload has compressed again. Reads throw Error with kCorrupt, naming `path`.
std::unique_ptr<ByteStream> Decompress(std::unique_ptr<ByteStream> packed, std::string_view magic,
                                       const std::string& path);

}  // namespace lakepact::source
