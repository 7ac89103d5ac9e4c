#pragma once

#include <optional>
#include <string_view>

#include "formats/input/byte_stream.h"
#include "formats/input/input.h"

namespace lakepact::source {

/// The format that the file's extension names, or else Parquet if its content starts like that.
/// Throws Error with kCorrupt for a compressed file that is cut off before its magic bytes end.
std::optional<formats::Format> DetectFormat(const OpenFile& source);

}  // namespace lakepact::source
