#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/input/byte_stream.h"
#include "formats/input/cursor.h"
#include "formats/input/part.h"

namespace lakepact::source {

/// The names of the top-level columns. Throws Error with kCorrupt or kUnsupported.
std::vector<std::string> ReadParquetColumns(const OpenFile& source);

std::unique_ptr<Cursor> OpenParquet(const OpenFile& source, const std::vector<std::string>& wanted,
                                    const Part& part = {});

/// Runs of row groups, each of which but the last has at least `size` bytes.
std::vector<Part> SplitParquet(const OpenFile& source, int64_t size);

}  // namespace lakepact::source
