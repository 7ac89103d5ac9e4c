#pragma once

#include <memory>
#include <string_view>

#include "lakepact/file_system.h"

namespace lakepact::cloud {

/// Applies an object's `Content-Encoding` to its bytes. `br` and `deflate` are decompressed into a
/// temporary file. `gzip` and `zstd` stay compressed except for `ReadAll`, since a source knows
/// them by their first bytes and decompresses them as it reads. Any other value, such as `utf-8`,
/// changes nothing. Throws Error with kCorrupt if the bytes cannot be decompressed.
std::unique_ptr<InputFile> Decode(std::unique_ptr<InputFile> stored, std::string_view encoding,
                                  std::string_view path);

}  // namespace lakepact::cloud
