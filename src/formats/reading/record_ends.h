#pragma once

// Finds out whether a file is still being written, and whether it has only gained records. Each
// function reads all of a text file, and throws as its reader would.

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/format.h"
#include "formats/input/adapter.h"

namespace lakepact::source {

Ending FindEnding(const OpenFile& source, formats::Format format, const TextOptions& options);

/// The file is longer than `size` bytes, and those have this `digest`.
bool HasGrownFrom(const OpenFile& source, int64_t size, std::string_view digest);

/// The number of records that the file had when it was `size` bytes with this `digest`. Nullopt
/// unless it has only gained further records since.
std::optional<int64_t> CountEarlierRecords(const OpenFile& source, formats::Format format,
                                           const TextOptions& options, int64_t size,
                                           std::string_view digest);

}  // namespace lakepact::source
