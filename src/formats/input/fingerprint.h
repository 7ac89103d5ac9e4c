#pragma once

// Digests are XXH3-128, as 32 hex digits.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/input/byte_stream.h"
#include "lakepact/file_system.h"

namespace lakepact::source {

std::string DigestFile(const InputFile& file);
std::string DigestText(std::string_view text);

/// The same bytes. Once the last has been read, `done` gets their count and their digest.
std::unique_ptr<ByteStream> DigestWhileRead(std::unique_ptr<ByteStream> bytes,
                                            std::function<void(int64_t, std::string)> done);

/// Stands for this content under the name and in the partition of `path`, less any ending of
/// compression. Without the content, it cannot confirm a guess at the path.
std::string DigestWithName(std::string_view path, const InputFile& content);

/// One digest for `digests`, whatever their order.
std::string CombineDigests(std::vector<std::string> digests);

}  // namespace lakepact::source
