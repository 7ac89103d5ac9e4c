#pragma once

// Tells a file that its writer has finished, or has paused between records, from one that is cut
// off. Each function reads all of a text file, and throws as its reader would.

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/input/byte_stream.h"
#include "formats/input/input.h"
#include "formats/input/text_options.h"

namespace lakepact::source {

enum class Ending {
  /// It holds nothing but white space.
  kEmpty,
  /// CSV lacks its last line end or closing quote, JSON a closing bracket, or Parquet its footer.
  kInsideRecord,
  kWhole,
};

Ending FindEnding(const OpenFile& source, formats::Format format, const TextOptions& options);

/// The file is longer than `size` bytes, and those have this `digest`.
bool HasGrownFrom(const OpenFile& source, int64_t size, std::string_view digest);

/// The number of records that the file had when it was `size` bytes with this `digest`. Nullopt
/// unless it has only gained further records since.
std::optional<int64_t> CountEarlierRecords(const OpenFile& source, formats::Format format,
                                           const TextOptions& options, int64_t size,
                                           std::string_view digest);

}  // namespace lakepact::source
