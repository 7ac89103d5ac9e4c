#pragma once

// Files that lie beside data without being data.

#include <string_view>

#include "formats/input/byte_stream.h"

namespace lakepact::source {

/// For a file of no known format: it is empty, or is a README, a licence, a checksum or the like.
bool HoldsNoData(const OpenFile& source);

/// Writers keep markers, checksums and unfinished output under a name that starts with `.` or `_`,
/// and Excel keeps a lock file named `~$a.xlsx` while `a.xlsx` is open.
bool IsHiddenName(std::string_view name);

/// Uploaders write under such a name, and rename the file once it is whole.
bool HasTemporaryName(std::string_view path);

}  // namespace lakepact::source
