#pragma once

// Files that lie beside data without being data.

#include <string_view>

#include "formats/input/byte_stream.h"

namespace lakepact::source {

/// For a file of no known format: it is empty, or is a README, a licence, a checksum or the like.
bool HoldsNoData(const OpenFile& source);

/// Uploaders write under such a name, and rename the file once it is whole.
bool HasTemporaryName(std::string_view path);

}  // namespace lakepact::source
