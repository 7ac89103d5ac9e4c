#pragma once

#include <optional>
#include <string_view>

#include "sources/files/byte_stream.h"
#include "sources/files/source.h"

namespace lakepact::source {

/// The format with this extension, given in lower case and without its dot.
std::optional<Format> FormatNamed(std::string_view name);

/// `name`, which is in lower case, without an ending such as `.gz`.
std::string_view WithoutCompression(std::string_view name);

/// The format that the file's extension names, or else Parquet if its content starts like that.
/// Throws Error with kCorrupt for a compressed file that is cut off before its magic bytes end.
std::optional<Format> DetectFormat(const OpenFile& source);

}  // namespace lakepact::source
