#pragma once

// A few stored bytes can stand for terabytes, so unpacking has a limit.

#include <cstdint>
#include <memory>

#include "formats/input/byte_stream.h"

namespace lakepact::source {

/// Throws Error with kUnsupported if `bytes` is more than `file` may expand to: 200 times its size,
/// or 256 MiB if that is more.
void CheckExpansion(const OpenFile& file, int64_t bytes);

/// `content`, which was unpacked from `file`, with that check after each read.
std::unique_ptr<ByteStream> LimitExpansion(std::unique_ptr<ByteStream> content, OpenFile file);

}  // namespace lakepact::source
